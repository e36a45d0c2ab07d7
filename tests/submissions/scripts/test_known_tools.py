"""Each fake tool gets the figures that its behaviour predicts."""

from dataclasses import replace
from math import inf

import pytest
from pytest import approx

import groundtruth
from tests.submissions.scripts.fakes import Amnesiac, Gate, Indexer, Memory

pytestmark = [pytest.mark.slow, pytest.mark.network]

RIGHT = {"correctness": 1, "stale": 0, "fresh": 1, "stable": 1}


def timed(ms, in_1s, in_5s):
    shares = {"right_in_1s": in_1s, "right_in_5s": in_5s, "right_at_deadline": int(ms < inf)}
    return shares | {"time_p50": ms, "time_p95": ms}


class Mute(Indexer):
    def functions(self):
        return []


@pytest.mark.parametrize("dataset", ["edits", "calls", "release"])
@pytest.mark.parametrize(
    ("tool", "stale", "stable"),
    [(lambda: Indexer(delay=inf), 1, 1), (Mute, 0, 0), (Amnesiac, 0, 0)],
    ids=["never refreshes", "answers nothing", "is emptied by a refresh"],
)
def test_a_tool_that_does_no_work_scores_nothing(request, score, dataset, tool, stale, stable):
    rates = {"correctness": 0, "stale": stale, "fresh": 0, "stable": stable}
    assert score(tool(), request.getfixturevalue(dataset)) == rates | timed(inf, 0, 0)


@pytest.mark.parametrize("dataset", ["edits", "calls", "release"])
def test_a_tool_that_is_fresh_after_200_ms_is_timed_at_200_ms(request, score, dataset):
    assert score(Indexer(delay=0.2), request.getfixturevalue(dataset)) == RIGHT | timed(200, 1, 1)


def test_the_clock_starts_at_the_write_and_not_when_the_refresh_returns(score, edits):
    assert score(Indexer(takes=1.2), edits) == RIGHT | timed(1200, 0, 1)


def test_the_deadline_is_counted_from_when_the_refresh_returns(score, edits):
    assert score(Indexer(takes=40, delay=0.2), edits) == RIGHT | timed(40_200, 0, 0)


@pytest.mark.parametrize(("delay", "right"), [(14, 1), (15.1, 0)])
def test_a_tool_has_15_seconds(score, release, delay, right):
    assert score(Indexer(delay=delay), release)["right_at_deadline"] == right


def test_a_removed_name_is_not_gone_while_the_whole_index_is(score, release):
    class Rebuilds(Indexer):
        def refresh(self):
            super().refresh()
            self.index = []

    removed = score(Rebuilds(delay=3), release, by="stratum")["removed"]
    assert (removed["right_in_1s"], removed["right_in_5s"]) == (0, 1)


def test_a_removed_name_that_was_never_given_counts_as_wrong(score, release):
    class Late(Indexer):
        def begin(self, root, clock):
            super().begin(root, clock)
            self.index = []

    strata = score(Late(), release, by="stratum")
    scores = {name: row["right_in_1s"] for name, row in strata.items()}
    assert scores == {"removed": 0, "added": 1, "unchanged": 1}


def test_a_tool_without_callers_loses_nothing_on_find(score, play, edits, calls):
    tool = Indexer()
    tool.operations = ("find", "refresh")
    assert score(tool, edits) == RIGHT | timed(0, 1, 1)
    assert {line["status"] for line in play(tool, calls)} == {"unsupported"}


def test_a_tool_without_a_refresh_is_not_asked_for_callers(play, calls):
    tool = Indexer()
    tool.operations = ("find", "callers")
    assert {line["status"] for line in play(tool, calls)} == {"unsupported"}


def test_callers_lost_by_a_refresh_are_unstable(score, calls):
    class LosesEdges(Indexer):
        """Drops the calls into a file when it reads that file again."""

        def begin(self, root, clock):
            super().begin(root, clock)
            self.first = {file: file.read_text() for file in root.rglob("*.py")}

        def callers(self, node, name):
            [home] = (file for file, text in self.first.items() if f"def {name}(" in text)
            return super().callers(node, name) and home.read_text() == self.first[home]

    # Of each edit's two bystanders, one is in the edited file.
    assert score(LosesEdges(), calls, by="stratum")["bystander_callers"]["stable"] == 0.5


def test_a_dataset_with_the_first_strata_keeps_the_first_rules(score, release):
    manifest = release.manifest
    counts = {c: {s: n for s, n in of.items() if s != "moved"} for c, of in manifest.counts.items()}
    replace(manifest, counts=counts).write(release.folder / "dataset.json")
    first = groundtruth.load(release.folder)
    rates = {"correctness": approx(1 / 3), "stale": 1, "fresh": 0, "stable": 1, "failed_before": 0}
    assert score(Indexer(delay=inf), first) == rates | timed(inf, 0, 0)
    # The removed and the unchanged name are left out, and a rate with no probe adds 0.
    mute = score(Mute(), first)
    assert [mute[m] for m in ("correctness", "stale", "failed_before")] == [0, None, 0.5]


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
