"""What the pages say of busy runs, of read in order of tokens, of widths and of the dev twins."""

import gzip
import json
import shutil
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from groundtruth import tasks
from leaderboard.boards.ranking import rankings_of
from leaderboard.boards.widths import width_of
from leaderboard.pages.rendering import generated_files
from tests.leaderboard import entrants
from tests.leaderboard.pages.test_site import rows, words
from tests.versions import RELEASED, as_released, copy_as_version

pytestmark = pytest.mark.slow

RUNS = {
    "ctags": ["freshness-python"],
    "ripgrep": ["freshness-python", "read-rust", "callers-rust"],
    "serena": ["freshness-python", "read-rust"],
    "codegraph": ["read-rust", "callers-rust"],
    "gitnexus": ["read-rust"],
}


def set_load(system, major_id, load):
    [file] = system.path.glob(f"runs/*/{major_id}.run.json")
    record = json.loads(file.read_text())
    for corpus in record["corpora"].values():
        corpus["other_busy_cores"] = load
    file.write_text(json.dumps(record))


def copy_run_as_version_2(system, name):
    for file in list(system.path.glob(f"runs/*/{name}@1.*")):
        opened = gzip.open if file.suffix == ".gz" else open
        with opened(file, "rt") as first, opened(str(file).replace("@1.", "@2."), "wt") as second:
            second.write(first.read().replace(f"{name}@1", f"{name}@2"))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Real runs of version 1 stand in. Serena's of freshness is busy, as are all of read-rust@2."""
    top = tmp_path_factory.mktemp("rules")
    for name in ("freshness-python", "read-rust", "callers-rust", "definition-python-dev"):
        shutil.copytree(RELEASED / f"{name}@1.0", top / "released" / f"{name}@1.0")
    shutil.copytree(RELEASED / "symbols", top / "released/symbols")
    copy_as_version(RELEASED / "read-rust@1.0", top / "released/read-rust@2.0", 2)
    timed = replace(tasks._FIRST_RULES["freshness"], headline="right_in_1s", timed=True)
    with as_released(top / "released"), pytest.MonkeyPatch.context() as patch:
        patch.setitem(tasks._FIRST_RULES, "freshness", timed)
        patch.setattr("leaderboard.boards.ranking.trust_of", lambda files: "maintainer-run")
        patch.setattr("leaderboard.pages.rendering.model_boards", list)
        systems = {
            name: entrants.real(top, name, *(f"{d}@1" for d in own)) for name, own in RUNS.items()
        }
        for name in (name for name in RUNS if "read-rust" in RUNS[name]):
            copy_run_as_version_2(systems[name], "read-rust")
            set_load(systems[name], "read-rust@1", 0)
            set_load(systems[name], "read-rust@2", 1.5)
        set_load(systems["serena"], "freshness-python@1", 1.5)
        tuned = entrants.enter(top / "tuned", title="Tuned")
        entrants.answer(tuned, "definition-python-dev", tokens=12)
        everyone = [*systems.values(), tuned]
        return generated_files(rankings_of(everyone), everyone)


@pytest.fixture
def page(files):
    return lambda name: BeautifulSoup(files[f"{name}.md"], "html.parser")


def test_a_busy_run_of_a_timed_board_has_no_rank_and_nobody_wins_by_that(page, files):
    board = page("boards/freshness-python")
    shown = rows(board, "The board")
    assert list(shown)[-1] == "Serena~"
    assert shown["Serena~"]["rank"] == "none"
    assert "No winner is named, since Serena has no run on a quiet machine." in words(board)
    assert len(rows(board, "Who beats whom")) == 2
    pairs = json.loads(files["boards/freshness-python.pairs.json"])
    assert {pair["difference"] for pair in pairs if pair["other"] == "serena"} == {None}


def test_a_busy_time_is_marked_and_sorts_nothing(page):
    board = page("boards/read-rust@2")
    costs = rows(board, "Costs").values()
    assert {row[column][0] for row in costs for column in ("p50 ms", "p95 ms", "index s")} == {"~"}
    assert not [cell for cell in board.select(".busy") if cell.has_attr("data-sort")]
    assert "read-rust@1 has times from a quiet machine" in words(board)
    assert not page("boards/read-rust").select(".busy")


def test_read_leads_with_the_cheapest_whole_definition(page):
    shown = rows(page("boards/read-rust@2"), "The board")
    assert list(shown) == ["Serena", "CodeGraph", "GitNexus", "ripgrep"]
    assert [shown["ripgrep"][column] for column in ("rank", "tokens")] == ["4", "317"]
    answer = words(page("index-rust").find("tr", attrs={"data-task": "read"}))
    assert "by tokens to show it whole Serena" in answer
    assert "no, too seldom whole" in answer
    assert next(iter(rows(page("boards/read-rust"), "The board"))) == "CodeGraph"


def test_a_boards_width_is_the_median_of_its_intervals(page, files):
    scores = json.loads(files["boards/callers-rust.json"])
    ends = [score["measures"]["f1"] for score in scores]
    half = f"{sum(one['high'] - one['low'] for one in ends) / 4:.3f}"
    shown = rows(page("widths"), "The width of each board")
    assert list(shown) == ["read-rust@2", "callers-rust@1", "freshness-python@1"]
    assert shown["callers-rust@1"]["median half-width"] == half
    assert [row["target"] for row in shown.values()] == ["0.060", "0.035 missed", "–"]
    assert shown["read-rust@2"]["pairs 0.15 apart"] == "3 of 3 told apart"
    assert shown["callers-rust@1"]["most neutral"].startswith("ripgrep")
    assert f"the median 95% interval is ±{half}" in words(page("boards/callers-rust"))


def test_a_dev_twins_scores_are_listed_but_make_no_board(page, files):
    [row] = rows(page("dev-scores"), "Scores on the dev twins").values()
    assert row["Tuned"] == "1.00‡ 12"
    assert not [name for name in files if name.startswith("boards/") and "-dev" in name]


@pytest.mark.parametrize(("board", "target"), [("callers-go", 0.05), ("callers-rust", 0.035)])
def test_a_boards_target_is_that_of_its_language(tmp_path, board, target):
    rankings = rankings_of([entrants.real(tmp_path, "ripgrep", f"{board}@2")])
    [ranking] = [ranking for ranking in rankings if ranking.rows]
    assert width_of(ranking).target == target
