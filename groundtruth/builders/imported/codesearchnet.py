"""search-codesearchnet: the Python functions of Husain et al. 2019, found by their docstrings."""

from groundtruth.builders.imported.snippets import described_by_docstrings
from groundtruth.builders.question import Order, Part


def parts(order: Order) -> list[Part]:
    return [described_by_docstrings("codesearchnet", order)]
