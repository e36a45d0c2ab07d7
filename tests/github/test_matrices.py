from dataclasses import replace
from itertools import cycle, islice

import pytest

from submissions.formats.runfiles import SYSTEMS, bundled_systems, stored_versions
from submissions.registry.folder import open_system


def test_a_shard_pays_for_its_own_queries_and_once_for_each_index(script):
    shards = script("shards")
    small, large = shards.Part("small", 10, 6, 1), shards.Part("large", 100, 2, 5)
    work = [[small, large], [small]]
    # The first has 4 + 3 small queries. The second has 2 + 3 small ones, and both large ones.
    assert [shards.seconds_of(work, number, 2) for number in (1, 2)] == [17, 125]


def test_a_large_index_is_not_estimated_from_the_start_of_a_small_one(script):
    timed = [(1000, 20.0), (20_000, 40.0), (100_000, 100.0)]
    estimates = [script("shards").index_seconds(lines, timed) for lines in (2000, 300_000)]
    assert estimates == pytest.approx([40, 600])


def test_a_system_gets_the_fewest_shards_that_fit_and_too_much_work_is_refused(script):
    shards = script("shards")

    def work(queries):
        return [[shards.Part("corpus", 1000, queries, 1)]]

    jobs = shards.matrix_of({"quick": work(8000), "slow": work(8001)})
    assert [" ".join(job.values()) for job in jobs] == ["quick 1/1", "slow 1/2", "slow 2/2"]
    assert len(shards.matrix_of({"huge": work(8000 * 256)})) == 256
    with pytest.raises(SystemExit, match="last: its run does not fit"):
        shards.matrix_of({"huge": work(8000 * 256), "last": work(1)})


@pytest.mark.slow
def test_thirty_systems_like_todays_fit_with_three_times_the_queries(script):
    shards = script("shards")
    names = [name for name in bundled_systems() if stored_versions(SYSTEMS / name)]
    works = [
        [[replace(part, queries=3 * part.queries) for part in parts] for parts in work]
        for work in map(shards.work_of, map(open_system, names))
    ]
    assert 30 < len(shards.matrix_of(dict(enumerate(islice(cycle(works), 30))))) <= 256


@pytest.mark.slow
def test_the_nightly_matrices_hold_what_can_be_rerun(script, monkeypatch):
    names = script("names")
    monkeypatch.setattr(names, "trusted", lambda: ["bm25", "nia", "plain-write"])
    corpora = {sample["system"]: sample["corpus"] for sample in names.samples()}
    assert list(corpora) == ["bm25", "plain-write"]
    assert "blanked" not in corpora["bm25"]  # That would leave out all but its searches.
    assert "symbol-python@1" in names.datasets()
    assert len(names.datasets()) <= 256
