"""In Toy, `to NAME` starts a function, and an indented `NAME` or `MODULE.NAME` calls one."""

from groundtruth.languages.protocol import Language

LANGUAGE = Language(
    name="toy",
    title="Toy",
    suffixes=(".toy",),
    oracle="toy-linker",
    tasks=("symbol", "callers"),
    own_receiver="me",
    normalise=lambda path, data: data.split(),
)
