"""The datasets that can be built, and the builder of each."""

from dataclasses import dataclass

from groundtruth.languages import LANGUAGES


@dataclass(frozen=True)
class Recipe:
    task: str
    language: str = "python"
    split: str = "test"
    version: str = "1.0"
    """Before any errata."""
    builder: str | None = None
    """The module in builders/, if it does not bear the task's name."""
    imported: bool = False
    """Made of others' data, so only its manifest is released and it is built on first use."""
    takes_cases: bool = False
    """Whether its builder reads the file given with --cases."""


_ON_PINS_AND_ANY_CODE = [
    "symbol",
    "definition",
    "read",
    "callers",
    "callees",
    "impact",
    "subclasses",
    "importers",
    "returns",
    "search",
    "multihop",
    "nearmiss",
    "freshness",
    "gate",
    "memory",
]
_ON_PINS = [*_ON_PINS_AND_ANY_CODE, "upgrade", "grounding", "codegen"]
_IN_ANY_LANGUAGE = ["symbol", "definition", "read", "callers", "impact"]

ON_ANY_CODE = {
    **{task: Recipe(task) for task in _ON_PINS_AND_ANY_CODE},
    "replay": Recipe("replay", takes_cases=True),
}
"""By task, what --repo builds."""

RECIPES = {
    **{f"{task}-python": Recipe(task) for task in _ON_PINS},
    **{f"{task}-python-dev": Recipe(task, split="dev") for task in _ON_PINS},
    **{
        f"{task}-{language}{suffix}": Recipe(task, language, split)
        for language in LANGUAGES
        if language != "python"
        for task in _IN_ANY_LANGUAGE
        for suffix, split in [("", "test"), ("-dev", "dev")]
    },
    "routes-python": Recipe("routes", split="routes"),
    "locate-swebench": Recipe("locate", imported=True, takes_cases=True),
    **{
        f"search-{name}": Recipe("search", builder=name, imported=True, takes_cases=True)
        for name in ["cosqa", "codesearchnet", "advtest"]
    },
}


def tasks_of(language: str) -> list[str]:
    """Those that --repo builds on code in this language."""
    return list(ON_ANY_CODE) if language == "python" else [*_IN_ANY_LANGUAGE, "replay"]
