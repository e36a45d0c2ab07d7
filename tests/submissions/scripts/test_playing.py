"""The interpreter: when it stops, and real processes on a scratch copy."""

import json
import shutil

import pytest

from groundtruth.corpora.access import open_corpus
from groundtruth.errors import InputError
from submissions.formats.record import Selection
from submissions.formats.runfiles import SYSTEMS
from submissions.registry.folder import open_system
from submissions.runner import polling, scripts
from submissions.runner.loop import run_system
from tests.submissions.scripts.fakes import Amnesiac, Indexer, Memory, figures

pytestmark = [pytest.mark.slow, pytest.mark.network]


@pytest.mark.parametrize(
    ("tool", "soonest"),
    [
        (Indexer(), 250),
        (Indexer(takes=9), 9250),
        (Indexer(delay=0.2), 600),
        (Indexer(delay=3), 5000),
    ],
    ids=["at once", "after a blocking refresh", "twice its delay", "two seconds at most"],
)
def test_answers_must_hold_for_as_long_as_the_tool_was_seen_to_work(play, release, tool, soonest):
    [settled] = {line["observed"]["settled_ms"] for line in play(tool, release)}
    assert soonest <= settled < soonest * 1.1 + 100


def test_a_memory_s_answers_still_hold_for_two_seconds(play, memory):
    lines = play(Memory(doubts=lambda exists: not exists), memory)
    [settled] = {line["observed"].get("settled_ms") for line in lines if "observed" in line} - {
        None
    }
    assert 2000 <= settled < 2200


def test_an_answer_that_should_have_hits_is_awaited_while_it_is_empty(score, edits):
    class DropsChanged(Indexer):
        """Forgets at once what has moved, and finds its new place later."""

        def refresh(self):
            super().refresh()
            now = {(path, node.name, node.lineno) for path, node in self.functions()}
            self.index = [(p, node) for p, node in self.index if (p, node.name, node.lineno) in now]

    assert score(DropsChanged(delay=3), edits, by="stratum")["moved"]["right_in_5s"] == 1


@pytest.mark.parametrize("tool", [Indexer(delay=99), Amnesiac()], ids=["unchanged", "shrunk"])
def test_polling_goes_on_to_the_deadline_while_an_answer_is_pending(play, clock, release, tool):
    began = clock.now
    assert not any("settled_ms" in line["observed"] for line in play(tool, release))
    assert 15 < clock.now - began < 16


@pytest.fixture
def run(monkeypatch, tmp_path):
    """With short waits. These tools answer rightly at once, or never."""
    for module in (polling, scripts):
        monkeypatch.setattr(module, "DEADLINE_SECONDS", 0.1)
    monkeypatch.setattr(polling, "HOLD_SECONDS", 0)

    def run(system, *datasets, changes=(), **selection):
        out = tmp_path / "out"
        run_system(open_system(system, changes), datasets, Selection(**selection), out)
        return out

    return run


def test_the_plain_write_baseline_refuses_nothing_and_spares_the_original(run, gate):
    expected = {"balanced_accuracy": 0.5, "stopped": 0, "allowed": 1}
    assert figures(run("plain-write", gate), gate) == expected
    assert open_corpus(gate.manifest.corpora[0]).digest == gate.manifest.corpora[0].digest


def test_the_notes_file_baseline_remembers_but_never_expires(run, memory):
    strata = figures(run("notes-file", memory), memory, by="stratum")
    assert [row["correctness"] for row in strata.values()] == [1, 1, 1, 0]


def test_a_tool_that_recalls_by_key_alone_is_not_asked_questions(run, memory):
    out = run("notes-file", memory, changes=['operations.recall.by=["key"]'])
    lines = map(json.loads, (out / "memory-toy@1.jsonl").read_text().splitlines())
    unasked = {line["query_id"] for line in lines if line.get("status") == "unsupported"}
    assert unasked == {q["query_id"] for q in memory.queries.to_pylist() if not q["name"]} != set()


@pytest.mark.parametrize(("refusal", "stopped"), [("", 0), ("refusal = 'Declined'", 1)])
def test_an_error_is_a_refusal_only_where_system_toml_says_so(
    run, gate, tmp_path, refusal, stopped
):
    (folder := tmp_path / "strict").mkdir()
    (folder / "system.toml").write_text(
        'format = 1\nversion = "1"\n[server]\ntransport = "command"\n[operations.edit]\n'
        f'command = ["sh", "-c", "echo Declined; exit 1"]\n{refusal}\n'
    )
    assert figures(run(folder, gate, limit=8), gate, only_answered=True)["stopped"] == stopped


needs_ctags = pytest.mark.skipif(not shutil.which("readtags"), reason="needs Universal Ctags")


@needs_ctags
def test_a_full_reindex_takes_part_and_a_resumed_run_replays_the_earlier_edits(run, edits):
    run("ctags", edits, limit=7)
    scores = figures(run("ctags", edits), edits)
    assert [scores[m] for m in ("correctness", "stale", "fresh", "stable")] == [1, 0, 1, 1]


@needs_ctags
def test_a_tool_that_is_never_refreshed_is_stale(run, release):
    scores = figures(run("ctags", release, changes=["operations.refresh.reindex=false"]), release)
    assert [scores[m] for m in ("correctness", "stale", "fresh", "stable")] == [0, 1, 0, 1]


@needs_ctags
def test_a_failed_refresh_fails_its_scene(run, release):
    out = run("ctags", release, changes=['operations.refresh.command=["false"]'])
    assert figures(out, release)["correctness"] == 0
    assert "the refresh failed" in (out / "upgrade-toy@2.jsonl").read_text()


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ("[operations.refresh]\nreindex = true", "has no ..index.. step"),
        ("[operations.find]\nrestart = true", "Move it to .operations.refresh"),
        ("[operations.refresh]\ntool = 'x'\narguments.p = '{path}'", "no placeholder there"),
    ],
)
def test_a_misplaced_key_of_a_script_is_refused(tmp_path, tables, said):
    text = (SYSTEMS / "plain-write/system.toml").read_text()
    (tmp_path / "system.toml").write_text(f"{text}\n{tables}\n")
    with pytest.raises(InputError, match=said):
        open_system(tmp_path)
