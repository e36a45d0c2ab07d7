"""This module works out which datasets a command adds, and which boards it keeps to."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import groundtruth
from evaluator.matching.loading import opened_dataset
from evaluator.measures import Measure, parse_measure
from evaluator.reading.runs import Address
from groundtruth.errors import InputError
from groundtruth.loading import Dataset

Addresses = Address | Iterable[Address]
Datasets = Address | Dataset | Iterable[Address | Dataset]


@dataclass(frozen=True)
class Selection:
    added: list[Dataset]
    boards: list[Dataset]
    """With none, every dataset that the runs answer is scored."""

    @property
    def major_ids(self) -> set[str] | None:
        return {board.major_id for board in self.boards} or None

    @property
    def names(self) -> str:
        return ", ".join(board.major_id for board in self.boards)


def select(dataset: Datasets, board: Datasets) -> Selection:
    """A board's name means an added dataset, if one has that name, and else a released one."""
    added = [opened_dataset(given) for given in _each(dataset, "dataset")]
    by_name = {name: d for d in added for name in (d.manifest.name, d.major_id, d.id)}
    boards = [
        given if isinstance(given, Dataset) else by_name.get(str(given)) or groundtruth.load(given)
        for given in _each(board, "board")
    ]
    return Selection([*added, *boards], boards)


def listed(given: Addresses) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def parsed_measures(given: Any) -> list[Measure]:
    """A measure of ir_measures, such as `nDCG @ 10`, is read by its name."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [parse_measure(str(one)) for one in (given if several else [given])]


def _each(given: Any, keyword: str) -> list[Address | Dataset]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    found: list[Any] = list(given) if several else [] if given is None else [given]
    for one in found:
        if not isinstance(one, str | os.PathLike | Dataset):
            raise InputError(
                f"{keyword}: a value of type {type(one).__name__} is not a dataset. Give its name, "
                "its folder, or what groundtruth.load returns."
            )
    return found
