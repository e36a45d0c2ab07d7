"""A board from the cache is the board that would be worked out."""

import pyarrow.parquet as pq
import pytest

from evaluator.matching import cache
from leaderboard.boards import ranking
from leaderboard.pages.downloads import board_files
from submissions.registry.folder import open_system
from tests.evaluator.entries import DECLARED, SIZE, Bench, answers


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path / "grades")
    monkeypatch.setattr(cache, "_code_is_as_imported", lambda: True)
    bench = Bench(tmp_path, monkeypatch)
    file = bench.toy.folder / "queries.parquet"
    pq.write_table(pq.ParquetFile(file).read().append_column("operation", [["find"] * SIZE]), file)
    return bench


def board(*folders):
    [found] = ranking.rankings_of([open_system(folder) for folder in folders])
    return found


def test_an_unchanged_board_is_not_graded_again_and_shows_todays_entry(bench, monkeypatch):
    good, poor = bench.entry("good", answers(30)), bench.entry("poor", answers(10))
    first = board(good, poor)
    monkeypatch.delattr(ranking, "grade")
    (good / "system.toml").write_text(DECLARED + 'title = "Renamed"\n')
    again = board(good, poor)
    assert board_files(again) == board_files(first)
    assert again.rows["poor"].failures == first.rows["poor"].failures
    assert again.rows["good"].system.title == "Renamed"


def test_a_new_run_a_new_system_and_new_trust_each_change_the_board(bench):
    def shown(*folders):
        return {name: (row.score, row.trust) for name, row in board(*folders).rows.items()}

    mine = bench.entry("mine", answers(30))
    assert shown(mine) == {"mine": (0.75, "self-reported")}
    bench.entry("mine", answers(20))
    assert shown(mine) == {"mine": (0.5, "self-reported")}
    bench.vouch(mine)
    assert shown(mine) == {"mine": (0.5, "maintainer-run")}
    assert shown(mine, bench.entry("other", answers(10)))["other"] == (0.25, "self-reported")
