import shutil

import pytest
from markdown_it import MarkdownIt

from groundtruth.errors import InputError
from tests.evaluator.entries import DECLARED, Bench, answers, evaluate, predictions

pytestmark = pytest.mark.slow

HOSTILE = "<script>x</script> | {{ 7 }} [a](javascript:b) www.example.org @all\\n```\\n# Passed"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    bench.vouch(bench.bundled("theirs", answers(10, miss=2, pace=0.37)))
    return bench


@pytest.fixture
def proposed(bench):
    return shutil.copytree(bench.home / "base", bench.home / "proposed") / "submissions/systems"


def review(proposed):
    return evaluate("review", proposed.parents[1])


def rows(result):
    lines = [line.strip("| ") for line in result.stdout.splitlines() if line.startswith("|")]
    return [[cell.partition(" (")[0] for cell in line.split(" | ")] for line in lines[2:]]


def test_a_new_system_is_shown_with_the_ranks_that_it_moves(bench, proposed):
    bench.entry(parent=proposed)
    result = review(proposed)
    assert result.exit_code == 0
    assert "It adds mine\nversion: 1.0\nlicence: MIT\nsubmitter: Example Ltd\n" in result.stdout
    assert rows(result) == [
        ["**`mine`**", "1", "0.750", "-", "-"],
        ["`theirs`", "2", "0.250", "1", "the same"],
    ]


def test_a_changed_run_is_shown_beside_the_one_that_it_replaces(bench, proposed):
    bench.entry("theirs", answers(20), parent=proposed)
    result = review(proposed)
    assert rows(result) == [["**`theirs`**", "1", "0.500", "1", "0.250"]]
    assert "is on the boards already, from Example Ltd" in result.stdout


def test_a_withdrawal_may_take_its_trust_along(proposed):
    shutil.rmtree(proposed / "theirs")
    proposed.with_name("trust.toml").write_text("")
    result = review(proposed)
    assert (result.exit_code, rows(result)) == (0, [["**`theirs`**", "-", "-", "1", "0.250"]])


def test_a_submission_that_edits_trust_is_refused(bench, proposed):
    proposed.with_name("trust.toml").write_text('"0" = "reproduced"\n')
    alone = review(proposed)
    assert (alone.exit_code, "It edits `trust.toml`" in alone.stdout) == (0, True)
    bench.entry(parent=proposed)
    result = review(proposed)
    assert (result.exit_code, rows(result)) == (1, [])
    assert "trust.toml: is edited together with a submission" in result.stdout


@pytest.mark.parametrize("moved", ["folder", "version"])
def test_trust_cannot_be_had_by_moving_a_vouched_run(proposed, moved):
    theirs = proposed / "theirs"
    if moved == "folder":
        theirs.rename(proposed / "mine")
    else:
        (theirs / "runs/1.0").rename(theirs / "runs/2.0")
        (theirs / "system.toml").write_text(DECLARED.replace('"1.0"', '"2.0"'))
    result = review(proposed)
    assert result.exit_code == 1
    assert "is a copy of the run of theirs@1.0" in result.stdout


def test_no_code_of_the_pull_request_is_run(bench, proposed):
    mark = bench.home / "ran"
    folder = bench.entry(parent=proposed)
    for file in (folder / "adapter.py", proposed.with_name("trust.py")):
        file.write_text(f"open({str(mark)!r}, 'w')\n")
    assert review(proposed).exit_code == 0
    assert not mark.exists()


@pytest.mark.parametrize("name", [".mine", "__pycache__"])
def test_a_hidden_folder_does_not_slip_past(bench, proposed, name):
    bench.entry(name, parent=proposed)
    assert review(proposed).exit_code == 1


def test_a_linked_folder_is_refused(bench, proposed):
    (proposed / "mine").symlink_to(bench.entry())
    result = review(proposed)
    assert result.exit_code == 1
    assert "mine: is a link" in result.stdout


@pytest.mark.parametrize("name", ["mine", "`<b>|[a](b)\n```"])
def test_submitted_text_stays_text(bench, proposed, name):
    folder = bench.entry(name, toml=DECLARED + f'note = "{HOSTILE}"\n', parent=proposed)
    if name != "mine":
        predictions(folder).write_text(f'{{"{HOSTILE}": 1}}')
    tokens = MarkdownIt("js-default").parse(review(proposed).stdout)
    [block] = [token.content for token in tokens if token.type == "fence"]
    assert f"note: {HOSTILE}" in block
    outside = " ".join(token.content for token in tokens if token.type != "fence")
    assert not [word for word in ("<", "{{", "](", "www", "@all", "Passed") if word in outside]


def test_a_checkout_cannot_be_reviewed_against_itself(bench):
    with pytest.raises(InputError, match="is the plumbrank that is running"):
        review(bench.systems)
