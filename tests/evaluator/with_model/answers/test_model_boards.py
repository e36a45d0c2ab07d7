"""The three boards that need a model: empty as they are shipped, and filled by a stored run."""

import pytest
from bs4 import BeautifulSoup

import groundtruth
from evaluator.with_model.answers import verdicts as grading
from evaluator.with_model.patches.verdicts import PatchVerdict, PatchVerdicts
from groundtruth.errors import InputError
from leaderboard.pages.rendering import generated_files
from submissions.with_model.generation import arms
from submissions.with_model.generation.generating import settings_of
from tests.leaderboard.pages.test_site import rows, words

pytestmark = pytest.mark.slow

HOSTILE = "<script>owned</script> [a](b)"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(arms, "STORED", tmp_path)
    return tmp_path


def page(name):
    return BeautifulSoup(generated_files([], [])[f"boards/{name}.md"], "html.parser")


def store_answers(folder, right, answered=200):
    """`right` gives, by arm, how many of each corpus's 40 answers are."""
    dataset = groundtruth.load("grounding-python")
    ids = dataset.stored_queries["query_id"].to_pylist()[:answered]
    settings = settings_of(dataset, HOSTILE, 1024, 4000, False)
    record = arms.ArmRecord(settings=settings, plumbrank="0", date="")
    for name in right:
        arms.write_arm(folder, name, record, [arms.ModelAnswer(query_id=id, text="") for id in ids])
    for arm in arms.arms_in(folder):
        scores = {id: float(int(id[-4:]) <= right[arm.name]) for id in ids}
        found = {
            id: grading.AnswerVerdict(name="", measures={"correctness": scores[id]}) for id in ids
        }
        grading.keep(dataset, arm, found)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("grounding-python", "submissions generate grounding-python --system SYSTEM"),
        ("codegen-python", "submissions generate codegen-python --system SYSTEM"),
        ("agent-swebench", "submissions agent control --model MODEL"),
    ],
)
def test_a_board_with_no_run_says_so_and_gives_the_command(stored, name, command):
    board = page(name)
    assert "No runs yet." in words(board)
    assert command in words(board)
    assert not board("table")


def test_stored_answers_are_shown_with_their_change(stored):
    store_answers(stored / "grounding-python/mine", {"no-context": 10, "bad": 8, "good": 30})
    board = page("grounding-python")
    shown = [(n, r["correctness"], r["change"]) for n, r in rows(board, "The run mine").items()]
    assert shown == [
        ("no-context", "0.250", "control"),
        ("good", "0.750", "+0.500"),
        ("bad", "0.200", "-0.050"),
    ]
    assert HOSTILE in words(board)
    assert not board("script")
    assert "No runs yet" not in words(board)


def test_a_part_of_a_run_stands_on_no_board(stored):
    store_answers(stored / "grounding-python/mine", {"no-context": 10}, answered=199)
    with pytest.raises(InputError, match="is not a whole run"):
        page("grounding-python")


def test_verdicts_on_other_answers_stand_on_no_board(stored):
    store_answers(stored / "grounding-python/mine", {"no-context": 10})
    file = stored / "grounding-python/mine/no-context.jsonl"
    file.write_text(file.read_text().replace('"text":""', '"text":"other"', 1))
    with pytest.raises(InputError, match="Run: evaluator answers"):
        page("grounding-python")


def test_stored_patches_are_shown_with_their_change(stored):
    for name, resolved in {"control": 1, "a-tool": 3}.items():
        found = {
            f"x-{n}": PatchVerdict(status="resolved" if n < resolved else "empty") for n in range(4)
        }
        PatchVerdicts(name=name, scorer="local", instances=found).write(
            stored / "agent-swebench/m" / name
        )
    board = page("agent-swebench")
    shown = [(n, r["resolved"], r["change"]) for n, r in rows(board, "The run m").items()]
    assert shown == [("control", "0.250", "control"), ("a-tool", "0.750", "+0.500")]
    assert "not a SWE-bench Verified score" in words(board)
