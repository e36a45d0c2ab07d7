"""This module prints a check for a terminal, and the review of a pull request in Markdown."""

from evaluator.scoring.figures import figure, interval, rank_range
from evaluator.scoring.results import Score
from evaluator.vetting.check.result import CheckResult
from evaluator.vetting.review import BoardChange, FolderChange, Review
from groundtruth.host.escaping import printable
from groundtruth.host.reading.problems import quoted

_SHOWN_KEYS = ("version", "licence", "submitter", "by_maker", "tuned_on", "tuned_on_ranked", "note")
# A job summary of over 1 MiB is not shown at all.
_MOST_LINES = 200
_LONGEST_LINE = 1000


def render_checks(reports: list[CheckResult]) -> str:
    lines = [line for report in reports for line in [*_findings(report), _tally(report)]]
    return "\n".join(map(printable, lines))


def render_review(review: Review) -> str:
    """Submitted text stands only in code blocks, where no address or mention becomes a link."""
    trust = ["It edits `trust.toml`, which only a maintainer may do."] * review.edits_trust
    if not (review.changes or review.refusals):
        return " ".join(["This pull request changes no submission.", *trust])
    parts = [f"## The submission {'passes' if review.passes else 'is refused'}"]
    if review.refusals:
        parts.append(_block([f"problem: {refusal}" for refusal in review.refusals]))
    else:
        parts += trust
    parts += [_block(_change_lines(change)) for change in review.changes]
    if len(review.changes) > 1:
        parts.append("It touches several systems. A submission is one folder.")
    parts += map(_board, review.boards)
    if review.boards:
        parts.append(
            "A rank spans the systems that the evidence cannot tell apart. No code of this pull "
            "request was run, and its predictions are self-reported until a maintainer reruns them."
        )
    else:
        parts.append("No board changes." if review.passes else "Mend it to see the boards.")
    return "\n\n".join(parts)


def _findings(report: CheckResult) -> list[str]:
    problems = [f"problem: {problem}" for problem in report.problems]
    return problems + [f"warning: {warning}" for warning in report.warnings]


def _tally(report: CheckResult) -> str:
    counts = {"problem": len(report.problems), "warning": len(report.warnings)}
    said = [f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
    return f"{report.name}: {', '.join(said if report.problems else ['ok', *said])}"


def _change_lines(change: FolderChange) -> list[str]:
    shown = {key: change.declared[key] for key in _SHOWN_KEYS if key in change.declared}
    stated = [f"{key}: {quoted(v) if isinstance(v, bool) else v}" for key, v in shown.items()]
    return [f"It {change.verb} {change.report.name}", *stated, *_findings(change.report)]


def _block(lines: list[str]) -> str:
    """Each line begins with a word of ours and holds no line break, so none can close it."""
    shown = [printable(line)[:_LONGEST_LINE] for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append("There is more. Run `evaluator check` to see it all.")
    return "\n".join(["```text", *shown, "```"])


def _board(board: BoardChange) -> str:
    name = board.headline

    def cells(score: Score | None) -> list[str]:
        if score is None:
            return ["-", "-"]
        estimate = score.measures[name]
        return [
            rank_range(score.rank),
            f"{figure(name, estimate.value)} ({interval(name, estimate)})",
        ]

    rows = [["system", "rank", f"`{name}` (95% interval)", "rank before", "score before"]]
    rows.append([":--", ":--", "--:", ":--", "--:"])
    for system in board.after | board.before:
        # Only a system whose name passed the check is here, and no such name holds markup.
        label = f"**`{system}`**" if system in board.moved_by else f"`{system}`"
        before = cells(board.before.get(system))
        if system not in board.moved_by:
            before[1] = "the same"
        rows.append([label, *cells(board.after.get(system)), *before])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### `{board.dataset}`\n\n{table}"
