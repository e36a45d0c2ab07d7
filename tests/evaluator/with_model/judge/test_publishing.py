"""What reaches the site. The verdicts here are made up, and are written to a scratch folder."""

import pytest

import groundtruth
from evaluator.with_model.judge.questions import PROMPTS_DIGEST
from evaluator.with_model.judge.verdicts import (
    Header,
    JudgedQuery,
    VerdictFile,
    predictions_digest,
    write_verdicts,
)
from leaderboard.boards import judged
from leaderboard.pages.rendering import generated_files
from tests.leaderboard import entrants

pytestmark = pytest.mark.slow


def line(number, good, bad, calibration, lenient):
    def reply(is_right):
        hit = {"place": "a.py:1-2", "relevant": is_right or lenient, "gold": is_right}
        return {"status": "ok", "hits": [hit], "supported": [is_right]}

    ratings = [
        {"shown": [good, bad], "scores": [[2, 2, 2, 2], [0, 0, 0, 0]]},
        {"shown": [bad, good], "scores": [[0, 0, 0, 0], [3, 3, 3, 3]]},
    ]
    about = {"query_id": f"q{number}", "corpus": "c", "cluster": number, "calibration": calibration}
    replies = {good: reply(True), bad: reply(False)}
    return JudgedQuery.model_validate(about | {"replies": replies, "ratings": ratings})


@pytest.fixture
def page(tmp_path, monkeypatch, version_1):
    monkeypatch.setattr(judged, "PUBLISHED", tmp_path)
    finder, docs = (
        entrants.enter(tmp_path / name, description="A tool.", **entrants.SERVED)
        for name in ("finder", "docs")
    )
    entrants.store(finder, "search-python@1.jsonl", "the run that was judged")
    dataset = groundtruth.load("search-python")
    digest = predictions_digest(finder.path.glob("runs/2/*"))

    def render(lenient=False, rerun=False, systems=(finder, docs), **changes):
        lines = [line(n, "right", "wrong", True, lenient) for n in range(20)]
        lines += [line(n, "finder", "docs", False, lenient) for n in range(4)]
        header = {
            "format": 1,
            "labels": "model-labelled",
            "model": "made-up",
            "dataset": dataset.id,
            "gold_digest": dataset.manifest.gold_digest,
            "prompts_digest": PROMPTS_DIGEST,
            "pooled": False,
            "systems": [
                {"name": "finder", "prose": False, "predictions_digest": digest},
                {"name": "docs", "prose": True, "predictions_digest": ""},
            ],
            "lines": 24,
            "fit": True,
        }
        file = VerdictFile(Header.model_validate(header | changes), lines)
        write_verdicts(tmp_path / "v.jsonl", file)
        if rerun:
            entrants.store(finder, "search-python@1.jsonl", "a newer run", version="3")
        return generated_files([], list(systems))["judged.md"]

    return render


def test_fit_verdicts_on_stored_runs_are_shown(page):
    text = page()
    assert (text.count(">2.500 "), "finder against docs" in text) == (4, True)
    assert "No runs yet" not in text


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"lenient": True}, "The judge is unfit"),
        ({"rerun": True}, "The run of finder is not its newest stored one"),
        ({"systems": []}, "docs is not a bundled system"),
        ({"gold_digest": "older"}, "The gold has changed"),
        ({"prompts_digest": "older"}, "prompts have changed"),
        ({"dataset": "search-python-dev@1.0"}, "Its dataset has no board"),
    ],
)
def test_unfit_or_outdated_verdicts_show_their_reason_and_no_score(page, change, reason):
    text = page(**change)
    assert (reason in text, "No runs yet" in text, "<table" in text) == (True, True, False)


@pytest.mark.parametrize("lenient", [False, True])
def test_a_models_name_stays_text(page, lenient):
    text = page(lenient=lenient, model=entrants.HOSTILE)
    assert [markup for markup in ("<script", "<img", "](javascript") if markup in text] == []
