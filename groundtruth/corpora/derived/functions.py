"""This transform writes each function of CodeSearchNet or AdvTest to a file, less its docstring."""

import re
from dataclasses import dataclass
from pathlib import Path

from groundtruth.corpora.deriving import derived_corpus
from groundtruth.dataset.corpus import Corpus, Derivation
from groundtruth.errors import InputError, needs_extra
from groundtruth.host.cache import cached
from groundtruth.host.records import Record, read_records
from groundtruth.host.sources import sha256_of


@dataclass(frozen=True)
class Upstream:
    hub_name: str
    hub_config: str | None
    licence: str


UPSTREAM = {
    "codesearchnet": Upstream("code-search-net/code_search_net", "python", "MIT"),
    "advtest": Upstream("google/code_x_glue_tc_nl_code_search_adv", None, "C-UDA-1.0"),
}

# Each field as the upstream files and the Hub name it.
_CODE = ("code", "function", "func_code_string")
_CODE_TOKENS = ("code_tokens", "function_tokens", "func_code_tokens")
_QUERY_TOKENS = ("docstring_tokens", "func_documentation_tokens")

_GAP = re.compile(r"(?:\s|\\\n)*", re.ASCII)
_WORD = re.compile(r"\w+")
_COMMENT_OR_STRING = re.compile(
    r"""\#[^\n]*|[bfru]{0,2}(?:("{3}|'{3})(?:\\.|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2)""",
    re.DOTALL | re.IGNORECASE,
)


def derive(name: str, file: str = "") -> Corpus:
    return read_functions(name, Path(file) if file else None)[0]


def read_functions(name: str, file: Path | None) -> tuple[Corpus, dict[str, str]]:
    """Return the corpus of a file, or else of the Hub's test split, and each snippet's query."""
    source = file or _from_hub(name)
    files, queries = {}, {}
    for number, record in enumerate(read_records(source, [*_CODE_TOKENS, *_QUERY_TOKENS])):
        if str(record.get("language") or "python").lower() != "python":
            raise record.refuse("it is not Python. Give the file of the Python functions.")
        path = f"snippets/{number:05}.py"
        code = lay_out(_tokens(record, _CODE_TOKENS), str(record.get(*_CODE) or ""))
        files[path] = code.encode(errors="replace")
        words = " ".join(_tokens(record, _QUERY_TOKENS))
        queries[path] = words.encode(errors="replace").decode()
    call = ("functions", name, *([str(file.resolve())] if file else []))
    derivation = Derivation(call, sha256=sha256_of(source), licence=UPSTREAM[name].licence)
    return derived_corpus(name, "python", files, derivation), queries


def lay_out(tokens: list[str], raw: str) -> str:
    """Put the tokens on the lines, and at the indentation, that they have in `raw`.

    The raw code gives away the query, which is its docstring. The tokens alone do not parse.
    """
    raw = _with_plain_line_ends(raw)
    tokens = [_with_plain_line_ends(token.rstrip("\r")) for token in tokens]
    laid, at = [], 0
    for token in tokens:
        gap, at = _gap_at(raw, at)
        while (other := _COMMENT_OR_STRING.match(raw, at)) and not token.startswith(other[0]):
            gap, at = _gap_at(raw, other.end())
        if (word := _WORD.match(raw, at)) and token.isidentifier():
            at = word.end()
        elif raw.startswith(token, at):
            at += len(token)
        else:
            ends = ("\n" if token.startswith("#") else " " for token in tokens)
            return "".join(map(str.__add__, tokens, ends)).rstrip() + "\n"
        laid += [gap, token]
    return "".join(laid).strip() + "\n"


def _gap_at(raw: str, at: int) -> tuple[str, int]:
    gap = _GAP.match(raw, at)
    return (gap[0], gap.end()) if gap else ("", at)


def _with_plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _tokens(record: Record, names: tuple[str, ...]) -> list[str]:
    tokens = record.get(*names)
    if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
        raise record.refuse(
            f"it has no list of tokens under {' or '.join(names)}. Give an upstream file as it "
            "is published, in JSON Lines or Parquet."
        )
    return tokens


def _from_hub(name: str) -> Path:
    upstream = UPSTREAM[name]

    def fetch(target: Path) -> None:
        with needs_extra("hub"):
            import datasets

        try:
            rows = datasets.load_dataset(upstream.hub_name, upstream.hub_config, split="test")
        except Exception as error:  # The Hub's clients share no narrower class of error.
            raise InputError(
                f"{upstream.hub_name}: cannot be read from the Hub ({type(error).__name__}). "
                "Try again, or give its test file with --cases FILE."
            ) from error
        rows.to_parquet(target)

    return cached(f"hub-sources/{name}-test.parquet", fetch)
