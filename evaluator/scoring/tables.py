"""This module writes a table for a terminal, or in Markdown, LaTeX or HTML. Its text stays text."""

import html
import re
import textwrap
from dataclasses import dataclass

from groundtruth.host.escaping import printable
from groundtruth.host.printing import Column, section

TERMINAL_WIDTH = 80

LETTERS = "abcdefghijklmnoprstuvwxyz"
"""Unicode has a raised form of every letter but q."""
_RAISED = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_LOWERED = str.maketrans(_RAISED, LETTERS)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    # At the start of a row, these two would be read as part of the \\ before them.
    | {"[": "{[}", "*": "{*}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}"}
)


@dataclass(frozen=True)
class Table:
    title: str
    keys: list[Column]
    """These columns say what a row is of."""
    values: list[Column]
    notes: list[str]

    def text(self, format: str) -> str:
        if format == "latex":
            return self._latex()
        return section(self.title, self.keys, self.values, self.notes, format == "md")

    def narrow(self) -> str:
        """Fit a terminal. Columns that would pass its edge go to a further block."""
        blocks = [aligned(self.keys, values) for values in folded(self.keys, self.values)]
        return "\n\n".join([printable(self.title), *blocks, wrapped(self.notes)]).rstrip()

    def html(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            sides = ("right" if column.numeric else "left" for column in self.keys + self.values)
            pairs = zip(sides, map(_html_text, cells), strict=True)
            return "".join(f'<{tag} style="text-align: {s}">{c}</{tag}>' for s, c in pairs)

        heading, *rows = self._rows()
        body = "\n".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
        notes = "<br>".join(map(_html_text, self.notes))
        return (
            f"<table>\n<caption>{_html_text(self.title)}</caption>\n"
            f"<thead><tr>{row('th', heading)}</tr></thead>\n<tbody>\n{body}\n</tbody>\n</table>\n"
            f"<p>{notes}</p>"
        )

    def _latex(self) -> str:
        heading, *rows = (" & ".join(map(_latex_text, cells)) + r" \\" for cells in self._rows())
        sides = "".join("r" if column.numeric else "l" for column in self.keys + self.values)
        caption = _latex_text(" ".join([f"{self.title}.", *self.notes]))
        return "\n".join(
            [
                r"% This needs \usepackage{booktabs}.",
                *(r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"),
                *(rf"\begin{{tabular}}{{{sides}}}", r"\toprule", heading, r"\midrule"),
                *rows,
                *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
            ]
        )

    def _rows(self) -> list[list[str]]:
        columns = ([column.heading, *column.cells] for column in self.keys + self.values)
        return [list(cells) for cells in zip(*columns, strict=True)]


def raised(letters: str) -> str:
    return letters.translate(str.maketrans(LETTERS, _RAISED))


def folded(keys: list[Column], values: list[Column]) -> list[list[Column]]:
    """Split columns into blocks that fit a terminal beside the keys."""
    blocks: list[list[Column]] = [[]]
    for column in values:
        used = sum(other.width + 2 for other in keys + blocks[-1])
        if blocks[-1] and used + column.width > TERMINAL_WIDTH:
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def aligned(keys: list[Column], values: list[Column]) -> str:
    return section("", keys, values, [], as_markdown=False).lstrip("\n")


def wrapped(notes: list[str]) -> str:
    options = {"subsequent_indent": "  ", "break_on_hyphens": False}
    return "\n".join(textwrap.fill(printable(note), TERMINAL_WIDTH, **options) for note in notes)


def _html_text(text: str) -> str:
    # A notebook would set what stands between two dollar signs as mathematics.
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def _latex_text(text: str) -> str:
    text = re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))
    return re.sub(
        f"[{_RAISED}][{_RAISED} ]*",
        lambda found: rf"\textsuperscript{{{found[0].translate(_LOWERED)}}}",
        text,
    )
