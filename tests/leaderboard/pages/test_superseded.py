"""A second major version of a dataset gets a board of its own, and the first keeps its board."""

import json

import pytest
from bs4 import BeautifulSoup

import groundtruth
from leaderboard.pages.building import build_site
from tests.leaderboard import entrants
from tests.leaderboard.pages.test_site import broken_links, rows, words
from tests.versions import as_released, copy_as_version, copy_version_1

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Early wins version 1 of definition-rust and Late wins version 2. Gone ran only version 1.

    Early's run of version 1 is by an older release of it. Version 2 of symbol-rust has no run.
    """
    top = tmp_path_factory.mktemp("versions")
    folder = copy_version_1(top / "released")
    for name in ("definition-rust", "symbol-rust"):
        copy_as_version(folder / f"{name}@1.0", folder / f"{name}@2.0", 2)
    with as_released(folder):
        assert groundtruth.load("definition-rust").id == "definition-rust@2.0"
        early, late, gone = (
            entrants.enter(top / n, title=n.title()) for n in ("early", "late", "gone")
        )
        entrants.answer(early, "definition-rust@1", version="1")
        entrants.answer(early, "definition-rust@2", entrants.always)
        entrants.answer(late, "definition-rust@1", version="1")
        entrants.answer(late, "definition-rust@1", entrants.always)
        entrants.answer(late, "definition-rust@2")
        entrants.answer(gone, "definition-rust@1", entrants.always)
        entrants.answer(gone, "symbol-rust@1", entrants.always)
        return build_site(top / "site", [early, late, gone])


@pytest.fixture
def page(site):
    return lambda name: BeautifulSoup((site / f"{name}.html").read_bytes(), "html.parser").article


def scores(board):
    return {name.strip("‡"): row["success@1"] for name, row in rows(board, "The board").items()}


def test_each_major_version_has_its_own_board(page):
    first, second = page("boards/definition-rust"), page("boards/definition-rust@2")
    assert scores(first) == {"Early": "1.000", "Gone": "0.000", "Late": "0.000"}
    assert scores(second) == {"Late": "1.000", "Early": "0.000"}


def test_a_kept_board_says_so_and_links_to_the_current_one(page):
    notice = page("boards/definition-rust").find(class_="superseded")
    assert words(notice).startswith("Superseded by definition-rust@2.")
    assert notice.a["href"] == "definition-rust@2.html"
    assert page("boards/definition-rust@2").find(class_="superseded") is None


def test_the_addresses_of_version_1_still_give_version_1(site):
    for name in ("definition-rust", "symbol-rust"):
        downloaded = json.loads((site / f"boards/{name}.json").read_text())
        assert {score["dataset"] for score in downloaded} == {f"{name}@1.0"}
    assert (site / "files/early/runs/1/definition-rust@1.jsonl").exists()
    assert (site / "files/gone/runs/2/symbol-rust@1.jsonl").exists()
    assert list(broken_links(site)) == []


def test_the_home_page_and_menus_speak_of_current_boards(page):
    home = page("index-rust")
    grid = rows(home, "Scores of each system on each board")
    assert {system: row["definition"] for system, row in grid.items()} == {
        "Early": "0.00‡ #2",
        "Gone": "not run yet",
        "Late": "1.00‡ #1",
    }
    menu = page("boards/callers-rust").find(attrs={"aria-label": "Other boards"})
    current = ["symbol-rust.html", "definition-rust@2.html", "callers-rust.html"]
    assert [link["href"] for link in menu("a")] == current


def test_nobody_wins_while_a_system_that_might_beat_it_is_not_run_yet(page):
    board = page("boards/definition-rust@2")
    assert words(board.find(class_="lede")).endswith(
        "Of the systems ranked so far, Late‡ (1.000, self-reported) has the best score. "
        "No winner is named, since Gone has no run yet."
    )
    links = [link["href"] for link in board.find(class_="awaited")("a")]
    assert links == ["../systems/gone.html", "../boards/definition-rust.html"]
    assert not board.select("tbody .leader")
    assert "clear" not in words(page("index-rust").find(class_="answers"))
    assert not page("index-rust").select(".findings li")
    assert "It leads no board" not in words(page("systems/gone"))


def test_a_version_stays_current_until_the_next_has_a_board(page):
    assert page("boards/symbol-rust").find(class_="superseded") is None
    assert page("boards/symbol-rust@2").find(class_="upcoming").a["href"] == "symbol-rust.html"
    assert list(rows(page("widths"), "The width of each board")) == [
        "symbol-rust@1",
        "definition-rust@2",
    ]


def test_superseded_boards_are_listed_apart(page):
    kept = ["definition-rust@1"]
    assert [link.text for link in page("index-rust").find(class_="superseded")("a")] == kept
    assert list(rows(page("boards/index"), "Superseded boards")) == kept
    assert page("index").find(class_="superseded") is None


def test_a_systems_page_keeps_its_superseded_scores_apart(page):
    early = page("systems/early")
    assert rows(early, "Scores on each board")["definition-rust‡"]["score"] == "0.000"
    assert rows(early, "Scores on superseded boards")["definition-rust@1‡"]["score"] == "1.000"


def test_a_system_that_ran_only_version_1_is_not_said_to_have_no_run(page):
    assert "No run yet" not in words(page("systems/gone"))
    assert list(rows(page("systems/gone"), "Stored runs")) == ["symbol-rust@1", "definition-rust@1"]
    assert rows(page("systems/index"), "Systems with runs")["Gone"]["boards"] == "1"
