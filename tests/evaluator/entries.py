"""Systems' folders on a toy board of 40 queries, each of which asks for one of 40 functions."""

import hashlib

from click.testing import CliRunner

from evaluator.cli import app
from groundtruth.dataset import released
from submissions.formats import runfiles
from submissions.registry import trust
from tests.evaluator.toy import Toy, at, query, right, write_lines

CODE = "shop/stock.py"
SIZE = 40
DECLARED = """\
format = 1
version = "1.0"
licence = "MIT"
submitter = "Example Ltd"
by_maker = true
tuned_on = "nothing"
"""


def def_line(number):
    return 10 + 10 * number


def answers(right_ones=30, shift=0, miss=1, pace=1.0, **fields):
    """The first are right, and the rest name the function that lies `miss` further on."""
    return [
        {
            "hits": [at(CODE, def_line(n if n < right_ones else (n + miss) % SIZE) + shift)],
            "latency_ms": pace * (1 + n),
        }
        | fields
        for n in range(SIZE)
    ]


class Bench:
    """Stands in for the released datasets, the bundled systems and trust.toml."""

    def __init__(self, home, monkeypatch):
        self.home = home
        functions = [(f"f{n}", *[def_line(n)] * 2, *[def_line(n) + 7] * 2) for n in range(SIZE)]
        files = {CODE: [("<module>", 1, 1, 500, 500), *functions]}
        queries = [query(right(CODE, f"f{n}"), name=f"f{n}") for n in range(SIZE)]
        self.toy = Toy(home / "released", queries, files)
        self.systems = home / "base/submissions/systems"
        self.systems.mkdir(parents=True)
        self.trust = self.systems.with_name("trust.toml")
        self.trust.write_text("")
        monkeypatch.setattr(released, "FOLDER", home / "released")
        monkeypatch.setattr(runfiles, "SYSTEMS", self.systems)
        monkeypatch.setattr(trust, "TRUST", self.systems.with_name("trust.toml"))

    def entry(self, name="mine", given=None, toml=DECLARED, parent=None):
        folder = (parent or self.home) / name
        write_lines(predictions(folder), self.toy.lines(given or answers()))
        (folder / "system.toml").write_text(toml, encoding="utf-8")
        return folder

    def bundled(self, name, given):
        return self.entry(name, given, parent=self.systems)

    def vouch(self, folder):
        digest = hashlib.sha256(predictions(folder).read_bytes()).hexdigest()
        self.trust.write_text(f'{self.trust.read_text()}"{digest}" = "maintainer-run"\n')


def predictions(folder):
    return folder / "runs/1.0/toy@1.jsonl"


def evaluate(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
