"""What decides a board's order: tokens among whole definitions, and never a busy run's time."""

import random
from dataclasses import replace

import pytest

import evaluator
import groundtruth
from evaluator.scoring.load import was_busy
from evaluator.scoring.score_output import render_scores
from tests.evaluator.toy import PAY, Toy, at, query, right, write_record

WHOLE, PART = [at(PAY, 5, 15)], [at(PAY, 5, 14)]


def reading(folder, **changes):
    toy = Toy(folder, [query(right(PAY, "charge"), stratum="name_short")] * 40, task="read")
    replace(groundtruth.load(toy.folder).manifest, **changes).write(toy.folder / "dataset.json")
    return toy


def replies(tokens, short=0):
    return [{"hits": PART if n < short else WHOLE, "tokens": tokens + n % 2} for n in range(40)]


def ranked(toy, **answers):
    runs = [toy.run(own, f"{name}.jsonl") for name, own in answers.items()]
    return toy.score(*runs, rank=True)


@pytest.fixture(autouse=True)
def _nothing_bundled(bundle):
    pass


def test_read_is_ordered_by_tokens_among_the_systems_that_show_the_whole(tmp_path):
    toy = reading(tmp_path, given={"repo": "shop"})
    field = {"dear": replies(2000), "cheap": replies(100), "nearly": replies(10, short=4)}
    scores = ranked(toy, **field, clipped=replies(1, short=5))
    assert [(s.system, s.rank) for s in scores] == [
        ("cheap", (1, 2)),
        ("nearly", (1, 2)),
        ("dear", (3, 3)),
        ("clipped", (4, 4)),
    ]
    # Four misses at 5,000 and 36 replies at a mean of 10.5.
    assert scores[1].measures["charged_tokens"].value == pytest.approx(509.45)
    text = render_scores(scores, "table", None, chosen=False)
    assert "line_f1" in text
    assert "at least 90% of the definitions whole come first" in text


def test_version_1_of_read_keeps_its_order_by_score(tmp_path):
    scores = ranked(reading(tmp_path), dear=replies(2000), cheap=replies(100, short=1))
    assert [score.system for score in scores] == ["dear", "cheap"]


def test_no_failure_lowers_the_tokens_charged(tmp_path):
    toy, chance = reading(tmp_path), random.Random(0)
    sound = [{"hits": WHOLE, "tokens": int(10 ** chance.uniform(0, 5))} for _ in range(40)]
    faults = [None, {"status": "error"}, {"hits": PART, "tokens": 0}, {"hits": WHOLE}]
    runs = [toy.run(sound), toy.run([chance.choice(faults) for _ in sound], "faulty.jsonl")]
    scores = toy.score(*runs, measures="charged_tokens", by="query")
    charged = [score.measures["charged_tokens"].value for score in scores]
    assert max(charged[:40]) == 5000
    assert charged[40:] == [5000] * 40


@pytest.mark.parametrize(
    ("cores", "corpora", "busy"),
    [
        (2, [{"other_busy_cores": 0.4}], False),
        (2, [{"other_busy_cores": 0}, {"other_busy_cores": 0.41}], True),
        (2, [{"other_busy_cores": 0.1, "other_busy_cores_asking": 1}], True),
        (16, [{"other_busy_cores": 3}, {}], False),
        (2, [{"other_busy_cores": None}], None),
        ("two", ["quiet", {"other_busy_cores": "much"}], None),
    ],
)
def test_a_run_is_busy_if_others_took_over_a_fifth_of_the_cores(cores, corpora, busy):
    assert was_busy([{"machine": {"cores": cores}, "corpora": dict(enumerate(corpora))}]) is busy


def test_a_busy_time_is_marked_and_the_score_keeps_its_rank(tmp_path, capsys):
    toy = reading(tmp_path)
    for name, load in {"quiet": 0, "busy": 1}.items():
        toy.run([{"hits": WHOLE, "latency_ms": 7}] * 40, f"{name}/toy@1.jsonl")
        loads = {"shop": {"other_busy_cores": load}}
        write_record(tmp_path / name, name, machine={"cores": 2}, corpora=loads)
    scores = toy.score(tmp_path / "quiet", tmp_path / "busy", rank=True)
    assert [(s.system, s.rank, s.busy) for s in scores] == [
        ("busy", (1, 2), True),
        ("quiet", (1, 2), False),
    ]
    assert scores.to_arrow()["busy"][0].as_py() is True
    lines = render_scores(scores, "table", None, chosen=False).splitlines()
    assert [line.split()[-1] for line in lines if line.startswith("1-2")] == ["~7.0", "7.0"]
    assert any(line.startswith("~ Timed while") for line in lines)
    runs = (tmp_path / "quiet", tmp_path / "busy")
    evaluator.compare(*runs, dataset=toy.folder, measures="latency_p50", max_drop=0.5)
    assert "kept the machine busy while busy ran" in capsys.readouterr().err
