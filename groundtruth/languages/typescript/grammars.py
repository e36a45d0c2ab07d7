"""This module parses TypeScript and JavaScript, rewriting valid code that tree-sitter cannot.

A rewrite moves no name, and is tried only on a file that tree-sitter fails on or misreads.
"""

import re
from functools import partial

from groundtruth.errors import needs_extra
from groundtruth.languages.syntax import Grammar, Node

with needs_extra("build"):
    import tree_sitter_typescript

_IMPORT = r"""import\(\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?\s*\)"""
_IMPORTED_TYPE = re.compile(
    rf"(?<=\btypeof)\s+{_IMPORT}|\b{_IMPORT}(?=\s*\.(?!\s*(?:then|catch|finally)\b))"
)
_NEEDLESS = re.compile(
    r"""(?<=[<,\n])[ \t]*(?:(?:in|out)\s+)+(?=\w+\s*(?:[,>=]|extends\b))  # interface Box<in out T>
    | (?<=\bexport)\s+type(?=\s*\*)  # export type * from "./a"
    | (?<=\bimport)\s+defer(?=\s*\*)
    | (?<=["'])[ ]+(?:assert|with)\s*\{\s*["']?[\w-]+["']?\s*:[^{}]*\}  # an import's attributes
    | \\[\\`$nrt]  # an escape, which it cannot read in a template literal type
    | <const>(?=\s*[\[{"'])
    | \b(?:accessor|override)[ ]+(?=[\w\#]+(?:[ ]+\w+)*[ ]*[?!]?[:=(;<])
    | (?<=[\w)])<(?:[^<>`;()]|<[^<>`]*>|;(?=[^<>`]*\})|=>)*>(?=`)  # sql<{ id: number }>`...`
    """,
    re.VERBOSE,
)
_KEYWORD_AS_NAME = re.compile(r"\b(abstrac|accesso|usin)[trg](?=\??:|\.| = )")
_BRACE_BEFORE_BRACKET = re.compile(rb"\}(?=[ \t\r]*(?://.*)?\n(?:\s|//.*\n)*+[\[(`*])")


class _EndingArrows(Grammar):
    """This grammar ends a statement after `() => {}` if the next line starts with a bracket.

    tree-sitter takes the bracket for an index or a call, which cannot follow an arrow's body.
    """

    def parse_text(self, source: str) -> Node:
        root, data = super().parse_text(source), source.encode(errors="replace")

        def ended(brace: re.Match[bytes]) -> bytes:
            token = root.descendant_for_byte_range(*brace.span())
            body = token.parent if token and token.type == "}" else None
            before = body.prev_sibling if body and body.type == "statement_block" else None
            return b"};" if before and before.type == "=>" else b"}"

        mended = _BRACE_BEFORE_BRACKET.sub(ended, data)
        return root if mended == data else super().parse_text(mended.decode())


def _blanked(found: re.Match[str]) -> str:
    return re.sub(rb"[^\r\n]", b" ", found[0].encode()).decode()


def _as_a_name(found: re.Match[str]) -> str:
    blank, at = _blanked(found), found[0].index("import")
    return f"{blank[:at]}_{blank[at + 1 :]}"


def _with_semicolons(source: str) -> str:
    """Add a semicolon before a generic call signature, and rename any parameter called `any`."""
    lines, last = re.sub(r"\(any\)(?= *=>)", "(an_)", source).split("\n"), ""
    for number, line in enumerate(lines):
        if re.match(r"[ \t]+<", line) and re.search(r"([\w)\]}]|[^=]>|^>)$", last):
            lines[number] = f";{line[1:]}"
        if not re.match(r"\s*($|//|/?\*)", line):
            last = line.strip()
    return "\n".join(lines)


def _repaired(plain: Grammar, source: str) -> str:
    source = _NEEDLESS.sub(_blanked, _IMPORTED_TYPE.sub(_as_a_name, source))
    # JSX may hold a bare `&`, and in code `|` may stand wherever `&` does.
    source = _KEYWORD_AS_NAME.sub(r"\1_", source).replace("&", "|")
    return _with_semicolons(source) if plain.parse_text(source).has_error else source


_LANGUAGES = [tree_sitter_typescript.language_typescript(), tree_sitter_typescript.language_tsx()]
_GRAMMARS = [_EndingArrows(one, partial(_repaired, Grammar(one))) for one in _LANGUAGES]
_FAITHFUL_GRAMMARS = [Grammar(one, _with_semicolons) for one in _LANGUAGES]


def grammar(path: str, keeps_every_token: bool = False) -> Grammar:
    """Return a file's grammar. JavaScript is read as TSX, since it may hold JSX."""
    plain, with_jsx = _FAITHFUL_GRAMMARS if keeps_every_token else _GRAMMARS
    return plain if path.endswith((".ts", ".mts", ".cts")) else with_jsx
