"""Small datasets written by hand, and ways to score predictions against them."""

import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import evaluator
from groundtruth.dataset.manifest import CorpusRecord, Manifest

CART, PAY, EMPTY = "shop/cart.py", "shop/pay.py", "shop/empty.py"
DIGEST = "toy-queries"

# Qualified name, start_line, def_line, end_line and slack_line.
FILES = {
    CART: [
        ("<module>", 1, 1, 200, 200),
        ("Cart", 10, 10, 40, 42),
        ("Cart.add", 12, 13, 20, 21),
        ("Cart.total", 22, 22, 40, 42),
        ("Cart.total.inner", 25, 25, 28, 29),
        ("Basket", 43, 43, 60, 62),
        ("Basket.add", 50, 50, 60, 62),
        ("load", 63, 64, 64, 64),
        ("load", 65, 65, 70, 72),
        ("checkout", 73, 73, 190, 192),
    ],
    EMPTY: [("<module>", 1, 1, 1, 1)],
    PAY: [("<module>", 1, 1, 30, 30), ("charge", 5, 5, 15, 17), ("add", 18, 18, 25, 30)],
}


def right(path, qualname, answer=1, grade=1):
    return path, qualname, "right", grade, answer


def decoy(path, qualname):
    return path, qualname, "decoy", 0, None


def neutral(path, qualname):
    return path, qualname, "neutral", 0, None


def query(*gold, name="x", stratum="unique", corpus="shop", cluster=None, grep_tokens=None):
    about = {"name": name, "stratum": stratum, "corpus": corpus, "cluster": cluster}
    return {"gold": gold, "grep_tokens": grep_tokens} | about


QUERIES = [
    query(right(PAY, "charge"), name="charge"),
    query(
        right(CART, "Basket.add"),
        decoy(CART, "Cart.add"),
        decoy(PAY, "add"),
        neutral(CART, "Basket"),
        name="add",
        stratum="qualified",
    ),
    query(right(CART, "checkout"), name="checkout"),
    query(name="refund", stratum="absent"),
    query(
        right(CART, "Cart.add"),
        right(CART, "Basket.add"),
        right(PAY, "add"),
        name="add",
        stratum="ambiguous",
    ),
]


def at(path, start_line=None, end_line=None):
    hit = {"path": path, "start_line": start_line, "end_line": end_line}
    return {key: value for key, value in hit.items() if value is not None}


class Toy:
    """The dataset `toy@1.0` in `folder`/toy. Every corpus of it has the same files."""

    def __init__(self, folder: Path, queries=QUERIES, files=FILES, ranked=True, task="symbol"):
        self.home = folder
        self.folder = folder / "toy"
        self.folder.mkdir(parents=True)
        self.ids = [f"toy@1:{q['corpus']}:{n:04}" for n, q in enumerate(queries)]
        corpora = sorted({q["corpus"] for q in queries})
        records = [CorpusRecord(name, "python", len(files), 0, "", "") for name in corpora]
        manifest = Manifest("toy", "1.0", task, 0, ranked, records, DIGEST, "toy-gold")
        manifest.write(self.folder / "dataset.json")
        self._write(
            "queries",
            "query_id corpus stratum cluster name scope text path line:int grep_tokens:int",
            [
                (
                    i,
                    q["corpus"],
                    q["stratum"],
                    q["cluster"] or i,
                    q["name"],
                    *[None] * 4,
                    q["grep_tokens"],
                )
                for i, q in zip(self.ids, queries, strict=True)
            ],
        )
        self._write(
            "gold",
            "query_id symbol_id path label grade:int answer:int why",
            [
                (i, f"{path}::{qualname}", path, *labelling, None)
                for i, q in zip(self.ids, queries, strict=True)
                for path, qualname, *labelling in q["gold"]
            ],
        )
        self._write(
            "symbols",
            "corpus symbol_id path qualname kind "
            "start_line:int def_line:int end_line:int slack_line:int",
            [
                (c, f"{path}::{name}", path, name, "module" if "<" in name else "function", *lines)
                for c in corpora
                for path, rows in files.items()
                for name, *lines in rows
            ],
        )

    def lines(self, answers):
        """An answer is a list of hits, the fields of a whole line, or None for no line."""
        return [
            {"query_id": query_id} | (answer if isinstance(answer, dict) else {"hits": answer})
            for query_id, answer in zip(self.ids, answers, strict=False)
            if answer is not None
        ]

    def run(self, answers, name="mine.jsonl") -> Path:
        return write_lines(self.home / name, self.lines(answers))

    def score(self, *runs, **options):
        return evaluator.score(*runs, dataset=self.folder, **options)

    def values(self, answers, *measures, **options):
        [score] = self.score(self.run(answers), measures=measures, **options)
        return [score.measures[name].value for name in measures]

    def _write(self, table, columns, rows):
        schema = pa.schema(
            (name.removesuffix(":int"), pa.int32() if name.endswith(":int") else pa.string())
            for name in columns.split()
        )
        records = [dict(zip(schema.names, row, strict=True)) for row in rows]
        pq.write_table(pa.Table.from_pylist(records, schema), self.folder / f"{table}.parquet")


def write_lines(path: Path, records) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def write_record(folder: Path, name, version="1.0", stem="toy@1", **fields):
    record = {"format": 1, "name": name, "version": version, "queries_digest": DIGEST}
    (folder / f"{stem}.run.json").write_text(json.dumps(record | fields))


def command(*arguments, **options) -> subprocess.CompletedProcess:
    program = [sys.executable, "-c", "from evaluator.cli import main; main()"]
    return subprocess.run(
        [*program, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )


GOLD = [[at(PAY, 5)], [at(CART, 50)], [at(CART, 73)], [], [at(PAY, 18)]]
