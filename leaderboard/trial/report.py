"""A trial's report is printed, and written as summary.md and summary.json."""

import json
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator.scoring import marks
from groundtruth.host.printing import Column, section
from groundtruth.host.writing import write_whole
from leaderboard.boards import adoption
from leaderboard.boards.findings import join_names
from leaderboard.boards.leaders import lead_of
from leaderboard.boards.profiles import absence
from leaderboard.boards.ranking import BoardRow, Ranking
from leaderboard.boards.trial_results import TrialResults
from leaderboard.trial.defaults import Leader
from leaderboard.trial.folder import TrialFolder
from leaderboard.trial.layout import Layout
from leaderboard.trial.plan import leader_rows
from leaderboard.trial.recommending import Recommendation
from leaderboard.trial.wording import advice_of, by_pick, task_label
from submissions.registry.folder import SystemFolder

_AHEAD = marks.Mark("+", "Really ahead of every other system here.")
_TIED = marks.Mark("=", "Tied for the best score.")
_UNDECIDED = marks.Mark("?", "May be the best: there is too little evidence to say.")
_FAILED = marks.Mark("!", "Some queries failed, timed out or were refused, and score 0.")
_CAUTIONS = {mark.sign: mark for mark in (marks.ORACLE, marks.LEAVES_OUT, marks.TUNED, marks.BUSY)}
_BASES = {
    "this code": "by this code",
    "public board": "by the public board",
    "tie": "as the cheapest of equals",
    "best guess": "as a best guess",
    "no rival": "with no rival",
}


@dataclass(frozen=True)
class Report:
    folder: TrialFolder
    results: TrialResults
    systems: Sequence[SystemFolder]
    recommendations: Sequence[Recommendation]
    others: Sequence[Leader]
    is_complete: bool

    def write(self) -> None:
        write_whole(self.folder.path / "summary.md", self.text(as_markdown=True))
        write_whole(self.folder.path / "summary.json", json.dumps(self._facts(), indent=1) + "\n")

    def text(self, as_markdown: bool = False) -> str:
        page = Layout(as_markdown)
        title = "What to use on" if self.is_complete else "First report on"
        parts = [page.heading(f"{title} {self.results.source.name}", 1), page.rows(self._picks())]
        for one in self.recommendations:
            _, verdict, grounds = advice_of(one)
            question = f"{one.ranking.dataset.task.question} ({self._label(one.ranking)})"
            parts.append(page.entry(question, f"{verdict} {grounds}"))
        parts.append(self._table(as_markdown))
        if self.is_complete:
            parts += [
                page.rows(self._gaps()),
                page.rows(leader_rows(self.others, self.folder.path)),
            ]
            picks = [group[0].pick.system for group in by_pick(self.recommendations)]
            for system in picks if as_markdown else picks[:1]:
                parts += self._adoption(page, system)
            parts.append(page.rows(self._further_reading(has_others=len(picks) > 1)))
        return "\n\n".join(filter(None, parts)) + "\n"

    def _label(self, ranking: Ranking) -> str:
        return task_label(ranking, list({r.language for r in self.results.rankings}))

    def _picks(self) -> Iterator[tuple[str, str]]:
        def label(one: Recommendation) -> str:
            return self._label(one.ranking) + "".join(m.sign for m in one.ranking.marks(one.pick))

        for group in by_pick(self.recommendations):
            clauses = [
                f"{join_names(tasks, len(tasks))} {words}"
                for basis, words in _BASES.items()
                if (tasks := [label(one) for one in group if one.basis == basis])
            ]
            yield group[0].pick.system.title, f"{'; '.join(clauses)}."

    def _table(self, as_markdown: bool) -> str:
        scored = [r for r in self.results.rankings if r.rows]
        scored.sort(key=lambda ranking: ranking.language)
        keys = [
            Column("task", [*map(self._label, scored)], numeric=False),
            Column("measure", [ranking.headline for ranking in scored], numeric=False),
            Column("queries", [f"{r.dataset.manifest.query_count:,}" for r in scored]),
        ]
        values = [
            Column(system.name, [_cell(r, system) for r in scored], numeric=False)
            for system in self.systems
        ]
        used = [mark for r in scored for row in r.rows.values() for mark in _marks(r, row)]
        boards = (one.public for one in self.recommendations if one.public)
        tried = {system.name for system in self.systems}
        used += [m for b in boards for name in tried & {*b.rows} for m in b.rows[name].marks]
        notes = [
            "Each cell is a score from 0 to 1, and the mean tokens of a reply. - not offered.",
            *marks.legend(used),
        ]
        if cheapest := [self._label(r) for r in scored if r.by_tokens.systems]:
            notes.append(
                f"On {', '.join(cheapest)}, the best is the cheapest to show whole definitions."
            )
        return section("Every score", keys, values, notes, as_markdown)

    def _gaps(self) -> Iterator[tuple[str, str]]:
        for text in dict.fromkeys(_failed_indexes(self.results.rankings)):
            yield "No index:", text
        for what, reason in self.results.skipped():
            yield "Skipped", f"{what}: {reason}"

    def _adoption(self, page: Layout, system: SystemFolder) -> Iterator[str]:
        config = system.config
        yield page.heading(f"How to adopt {system.title}", 2)
        languages = sorted({r.language for r in self.results.rankings if system.name in r.rows})
        programs = {
            n: p for x in languages for n, p in config.in_language(x).install.programs.items()
        }
        facts = [("licence", config.licence or "not stated"), ("home page", config.homepage)]
        facts += [("needs", f"{name}. {program.get}") for name, program in programs.items()]
        facts.append(("needs", config.install.python and f"Python {config.install.python}"))
        page_path = self.folder.site / "systems" / f"{system.name}.html"
        facts.append(("its calls", f"The scores rest on the calls and filters in {page_path}"))
        yield page.rows((label, text) for label, text in facts if text)
        if config.baseline:
            yield page.paragraph(f"It is one of plumbrank's own baselines. {config.description}")
            return
        kind = {"mcp": "your agent's MCP settings", "lsp": "your editor's or agent's LSP settings"}
        place = kind.get(adoption.kind_of(config))
        steps = {
            "Install it in a folder of its own, and put its programs on your PATH:": "\n".join(
                adoption.install_lines(config)
            ),
            **{
                f"For {language}, run these as well:": "\n".join(lines)
                for language, lines in adoption.language_install_lines(config).items()
                if language in languages
            },
            **{f"Write ~/{path}:": text for path, text in adoption.home_files(config).items()},
            "Index your code, from its folder:": "\n".join(adoption.index_lines(config)),
            f"Add this to {place}:" if place else "It was run with these settings:": (
                adoption.server_settings(system)
            ),
        }
        for words, code in steps.items():
            if code:
                yield page.code(words, code)
        known = {"{corpus}": str(self.results.source), "{language}": " or ".join(languages)}
        meanings = {k: known.get(k, v) for k, v in adoption.placeholders(config).items()}
        for language, values in adoption.language_settings(config).items():
            meanings |= {
                f"{k} for {language}": v for k, v in values.items() if language in languages
            }
        yield page.rows(meanings.items())

    def _further_reading(self, has_others: bool) -> Iterator[tuple[str, str]]:
        folder = shlex.quote(str(self.folder.path))
        also = ", with how to adopt the other picks" * has_others
        yield "failures", f"evaluator explain {folder}"
        yield "this report", f"{self.folder.path / 'summary.md'}{also}; summary.json is beside it."

    def _facts(self) -> dict[str, Any]:
        return {
            "format": 1,
            "code": str(self.results.source),
            "complete": self.is_complete,
            "systems": [_system_facts(system) for system in self.systems],
            "questions": [_question_facts(one) for one in self.recommendations],
            "other_leaders": [
                {"system": s.name, "boards": [*map("-".join, questions)], "obstacle": obstacle}
                for s, questions, obstacle in self.others
            ],
            "skipped": [skip._asdict() for skip in self.results.skips],
        }


def _system_facts(system: SystemFolder) -> dict[str, Any]:
    config = system.config
    about = {"system": system.name} | config.model_dump(include={"version", "licence", "homepage"})
    return about | {"install": adoption.install_lines(config)}


def _question_facts(one: Recommendation) -> dict[str, Any]:
    ranking, public = one.ranking, one.public

    def facts(name: str, row: BoardRow) -> dict[str, Any]:
        won, lost = (None, None) if row is one.pick else one.tally(row)
        return {
            "system": name,
            "score": row.score,
            "low": row.estimate.low,
            "high": row.estimate.high,
            "tokens": row.value("tokens"),
            "marks": marks.signs(_marks(ranking, row)),
            "pick_won": won,
            "pick_lost": lost,
            "public_score": public.rows[name].score if public and name in public.rows else None,
        }

    return {
        "task": ranking.dataset.task.name,
        "language": ranking.language,
        "dataset": ranking.dataset.id,
        "measure": ranking.headline,
        "queries": ranking.dataset.manifest.query_count,
        "pick": None if one.basis == "none right" else one.pick.system.name,
        "basis": one.basis,
        "grounds": advice_of(one).grounds,
        "public_board": public and public.dataset.major_id,
        "untried_ahead": one.untried_ahead,
        "scores": [facts(name, row) for name, row in ranking.rows.items()],
    }


def _marks(ranking: Ranking, row: BoardRow) -> list[marks.Mark]:
    """The cautions are the site's own, and the places have the signs of its table of pairs."""
    lead, overall = lead_of(ranking), row.standing.overall
    is_best = row is lead.best and bool(lead.rivals)
    applies = {
        _AHEAD: is_best and lead.is_clear,
        _TIED: bool(lead.tied) and any(row is leader for leader in lead.leaders),
        _UNDECIDED: lead.place(row) == "undecided"
        or (is_best and not (lead.is_clear or lead.tied)),
        marks.PARTIAL: overall.partial,
        _FAILED: ranking.failed_queries(row) > overall.status["missing"],
    }
    cautions = [_CAUTIONS[mark.sign] for mark in ranking.marks(row)]
    return [mark for mark in applies if applies[mark]] + cautions


def _cell(ranking: Ranking, system: SystemFolder) -> str:
    if not (row := ranking.rows.get(system.name)):
        return "not run" if absence(system, ranking).kind == "not run" else "-"
    tokens, signs = row.value("tokens"), marks.signs(_marks(ranking, row))
    return f"{row.score:.2f}{signs:2} {'' if tokens is None else f'{tokens:5,.0f}'}"


def _failed_indexes(rankings: Iterable[Ranking]) -> Iterator[str]:
    for row in (row for ranking in rankings for row in ranking.rows.values()):
        for record in row.records:
            for corpus, run in record.corpora.items():
                if run.outcome != "ok":
                    remedy = " Raise --index-timeout." * (run.outcome == "timeout")
                    cause = f"({run.outcome}): {run.reason}.{remedy}"
                    yield f"{row.system.name} on {corpus} {cause}"
