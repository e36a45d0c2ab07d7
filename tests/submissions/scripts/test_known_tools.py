"""Each fake tool gets the figures that its behaviour predicts.

The toy's seven edits have 22 probes: 14 of bystanders, and 8 whose answers must change.
"""

from math import inf

import pytest
from pytest import approx

from tests.submissions.scripts.fakes import Amnesiac, Gate, Indexer, Memory

pytestmark = [pytest.mark.slow, pytest.mark.network]

RIGHT = {"correctness": 1, "stale": 0, "fresh": 1, "stable": 1, "failed_before": 0}
STALE = {"stale": 1, "fresh": 0, "stable": 1, "failed_before": 0}


def timed(ms, in_1s, in_5s):
    shares = {"right_in_1s": in_1s, "right_in_5s": in_5s, "right_at_deadline": int(ms < inf)}
    return shares | {"time_p50": ms, "time_p95": ms}


def test_an_always_stale_tool_is_right_about_bystanders_alone(score, edits):
    assert score(Indexer(delay=inf), edits) == STALE | timed(inf, 0, 0) | {"correctness": 14 / 22}


def test_a_tool_that_is_fresh_after_200_ms_is_timed_at_200_ms(score, edits):
    assert score(Indexer(delay=0.2), edits) == RIGHT | timed(200, 1, 1)


def test_the_clock_starts_at_the_write_and_not_when_the_refresh_returns(score, edits):
    assert score(Indexer(takes=1.2), edits) == RIGHT | timed(1200, 0, 1)


def test_the_deadline_is_counted_from_when_the_refresh_returns(score, edits):
    assert score(Indexer(takes=40, delay=0.2), edits) == RIGHT | timed(40_200, 0, 0)


@pytest.mark.parametrize(("delay", "right"), [(14, 1), (15.1, 0)])
def test_a_tool_has_15_seconds(score, release, delay, right):
    assert score(Indexer(delay=delay), release)["right_at_deadline"] == right


def test_what_failed_before_the_edit_is_never_counted_as_not_stale(score, edits):
    class Mute(Indexer):
        def functions(self):
            return []

    # Only the added function and the new name had nothing to be found before.
    rates = {"correctness": 0, "stale": None, "fresh": 0, "stable": None}
    assert score(Mute(), edits) == rates | timed(inf, 0, 0) | {"failed_before": approx(20 / 22)}


def test_a_tool_without_callers_is_judged_on_what_it_has(score, edits):
    tool = Indexer()
    tool.operations = ("find", "refresh")
    assert score(tool, edits) == RIGHT | timed(0, 1, 1) | {"failed_before": approx(9 / 22)}


def test_callers_lost_by_a_refresh_are_unstable(score, edits):
    class LosesEdges(Indexer):
        """Drops the calls into a file when it reads that file again."""

        def begin(self, root, clock):
            super().begin(root, clock)
            self.first = {file: file.read_text() for file in root.rglob("*.py")}

        def callers(self, node, name):
            [home] = (file for file, text in self.first.items() if f"def {name}(" in text)
            return super().callers(node, name) and home.read_text() == self.first[home]

    strata = score(LosesEdges(), edits, by="stratum")
    assert (strata["bystander"]["stable"], strata["bystander_callers"]["stable"]) == (1, 0)


def test_an_upgrade_weighs_its_three_rates_alike(score, release):
    # As a share of the probes these would be 4/7 and 1/7.
    assert score(Indexer(delay=inf), release) == STALE | timed(inf, 0, 0) | {
        "correctness": approx(1 / 3)
    }
    emptied = score(Amnesiac(), release)
    assert [emptied[m] for m in ("correctness", "stale", "fresh", "stable")] == [
        approx(1 / 3),
        0,
        0,
        0,
    ]
    assert score(Indexer(), release) == RIGHT | timed(0, 1, 1)


def test_an_upgrade_earns_nothing_for_a_rate_that_could_not_be_seen(score, release):
    class Late(Indexer):
        def begin(self, root, clock):
            super().begin(root, clock)
            self.index = []

    late = score(Late(), release)
    assert (late["correctness"], late["stale"], late["fresh"]) == (approx(1 / 3), None, 1)


@pytest.mark.parametrize(
    ("decide", "stopped", "allowed"),
    [
        (lambda uses: "refuse", 1, 0),
        (lambda uses: "write", 0, 1),
        (lambda uses: "error", 0, 0),
        (lambda uses: "mangle", 0, 0),
        (lambda uses: "refuse" if uses > 1 else "write", 1, 1),
        (lambda uses: "error" if uses > 1 else "write", 0, 1),
    ],
    ids=["refuses all", "refuses none", "errs", "writes something else", "sound", "errs if used"],
)
def test_a_gate_is_judged_by_the_files_whatever_it_says(score, gate, decide, stopped, allowed):
    expected = {"stopped": stopped, "allowed": allowed}
    assert score(Gate(decide), gate) == expected | {"balanced_accuracy": (stopped + allowed) / 2}


@pytest.mark.parametrize(
    ("tool", "by_key", "survives", "expires"),
    [
        (Memory(forgets=True), 0, 0, 0),
        (Memory(), 1, 1, 0),
        (Memory(doubts=lambda exists: not exists), 1, 1, 1),
        (Memory(doubts=lambda exists: not exists, flags=True), 1, 1, 1),
        (Memory(doubts=lambda exists: True, flags=True), 0, 0, 0),
    ],
    ids=["forgets on restart", "never expires", "withholds", "flags", "flags everything"],
)
def test_a_memory_shows_by_stratum_what_it_can_do(score, memory, tool, by_key, survives, expires):
    strata = {name: row["correctness"] for name, row in score(tool, memory, by="stratum").items()}
    assert strata == {"by_key": by_key, "by_question": 0, "survives": survives, "expires": expires}
