"""search-advtest: CodeXGLUE's search set (Lu et al. 2021), whose code has its names replaced."""

from groundtruth.builders.imported.snippets import described_by_docstrings
from groundtruth.builders.question import Order, Part


def parts(order: Order) -> list[Part]:
    return [described_by_docstrings("advtest", order)]
