"""Menus and grids group, label and link the boards by the rules in this module."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from groundtruth.languages import DEFAULT_LANGUAGE, LANGUAGES
from groundtruth.tasks import Task
from leaderboard.boards.ranking import Ranking


class LanguageBoards(NamedTuple):
    """The boards of one language, which has its own home, token and indexing pages."""

    language: str
    title: str
    suffix: str
    """The ending of its pages' names, such as `-rust`. The first language has none."""
    rankings: list[Ranking]


class Link(NamedTuple):
    title: str
    page: str
    is_current: bool


def boards_by_language(rankings: list[Ranking]) -> list[LanguageBoards]:
    titles = {name: language.title for name, language in LANGUAGES.items()}
    languages: list[LanguageBoards] = []
    for language in dict.fromkeys([*titles, *(r.language for r in rankings)]):
        if own := [r for r in rankings if r.language == language]:
            suffix = f"-{language}" if languages else ""
            languages.append(
                LanguageBoards(language, titles.get(language, "Any language"), suffix, own)
            )
    return languages or [LanguageBoards(DEFAULT_LANGUAGE, titles[DEFAULT_LANGUAGE], "", [])]


def language_titles(names: Collection[str]) -> list[str]:
    """The titles of these languages, in the site's order."""
    titles = [language.title for name, language in LANGUAGES.items() if name in names]
    return titles + ["files of any language"] * any(name not in LANGUAGES for name in names)


def suffix_of(languages: list[LanguageBoards], language: str | None) -> str:
    """The ending of the names of a language's home, token and indexing pages."""
    return next((one.suffix for one in languages if one.language == language), "")


def page_links(languages: list[LanguageBoards], language: str, page: str) -> list[Link]:
    return [Link(one.title, page + one.suffix, one.language == language) for one in languages]


def board_links(languages: list[LanguageBoards], current: Ranking) -> list[Link]:
    """Link to the same task in each language, or else to its first board that has runs."""

    def distance(ranking: Ranking) -> tuple[bool, ...]:
        other_task = ranking.dataset.task != current.dataset.task
        return ranking is not current, not ranking.rows, not ranking.is_current, other_task

    nearest = [(boards.title, min(boards.rankings, key=distance)) for boards in languages]
    return [Link(title, ranking.page, ranking is current) for title, ranking in nearest]


def grouped(rankings: list[Ranking]) -> dict[str, list[Ranking]]:
    groups: dict[str, list[Ranking]] = {}
    for ranking in rankings:
        groups.setdefault(_group(ranking.dataset.task), []).append(ranking)
    return groups


def labels_of(rankings: list[Ranking]) -> dict[str, str]:
    """Label each board with the half of its name that tells it from the others, if one does."""
    of_task = Counter(ranking.dataset.task.name for ranking in rankings)
    short = {}
    for ranking in rankings:
        task, manifest = ranking.dataset.task.name, ranking.dataset.manifest
        own_name = manifest.imported and of_task[task] > 1
        short[ranking.name] = manifest.name.removeprefix(f"{task}-") if own_name else task
    uses = Counter(short.values())
    return {name: label if uses[label] == 1 else name for name, label in short.items()}


def _group(task: Task) -> str:
    if task.scored_as == "script":
        return "Keep up with edits"
    if task.operation == "search":
        return "Search in plain language"
    return "Look up" if task.operation in ("find", "definition", "read") else "Follow the structure"
