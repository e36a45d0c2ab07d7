"""Random files, gold and hits: the SQL must agree with the plain statement of the rules."""

import random
from dataclasses import replace

import pytest

from groundtruth.tasks import TASKS
from tests.evaluator import plain_rules, plain_sets
from tests.evaluator.toy import Toy, at, query, write_lines

pytestmark = pytest.mark.slow


def random_definitions(draw, scope, first, last):
    """Nested definitions, some decorated, some of one line, some sharing a name."""
    rows, line = [], first + draw.choice([0, 0, 3])
    while line <= last and draw.random() < 0.9:
        def_line = min(line + draw.choice([0, 0, 1, 2]), last)
        end = min(def_line + draw.choice([0, 1, 2, 8, 30, 49, 70]), last)
        slack = min(end + draw.choice([0, 1, 2]), last)
        name = scope + draw.choice("abcdef")
        rows.append((name, line, def_line, end, slack))
        if scope.count(".") < 2:
            rows += random_definitions(draw, f"{name}.", def_line + 1, end)
        line = slack + draw.choice([1, 1, 6])
    return rows


def random_gold(draw, files):
    targets = sorted({(path, row[0]) for path, rows in files.items() for row in rows[1:]})
    gold = []
    for target in draw.sample(targets, min(draw.choice([1, 4, 12]), len(targets))):
        label = draw.choice(["right", "decoy", "neutral"])
        worth = (draw.randint(1, 3), draw.randint(1, 3)) if label == "right" else (0, None)
        gold.append((*target, label, *worth))
    return gold


def random_hit(draw, files):
    path = draw.choice(sorted(files))
    name, start, def_line, end, slack = draw.choice(files[path])
    first = max(1, draw.choice([start, def_line]) + draw.choice([-2, -1, 0, 0, 1]))
    last = max(first, draw.choice([end, slack]) + draw.choice([-2, -1, 0, 0, 1, 2]))
    anywhere = draw.randint(1, files[path][0][3] + 5)
    return draw.choice(
        [
            *[at(path, first, last)] * 3,
            *[at(path, anywhere, anywhere + draw.choice([1, 5, 20, 49, 50, 120]))] * 3,
            at(path, anywhere),
            at(path),
            at("elsewhere.py", anywhere),
            at(path) | {"symbol": name.replace(".", "::")[-draw.choice([1, 4]) :]},
            at(path) | {"symbol_id": f"{path}::{draw.choice([name, 'unknown'])}"},
        ]
    )


def random_case(folder, seed, task="symbol"):
    draw = random.Random(seed)
    files = {
        f"{name}.py": [("<module>", 1, 1, length, length), *random_definitions(draw, "", 1, length)]
        for name, length in {"a": 260, "b": 90, "c": 40, "d": 1}.items()
    }
    golds = [random_gold(draw, files) for _ in range(300)]
    replies = [[random_hit(draw, files) for _ in range(draw.randint(0, 9))] for _ in golds]
    queries = [
        query(*gold, corpus=f"c{n // 100}", cluster=f"file{n // 7}") for n, gold in enumerate(golds)
    ]
    return Toy(folder, queries, files, task=task), files, golds, replies


@pytest.mark.parametrize("seed", range(6))
def test_the_sql_agrees_with_the_plain_rules_on_every_measure_and_form(tmp_path, monkeypatch, seed):
    echoes, k = seed % 2 == 0, seed + 1
    monkeypatch.setitem(TASKS, "other", replace(TASKS["symbol"], symbol_echoes_question=echoes))
    toy, files, golds, replies = random_case(tmp_path, seed, task="other")
    expected = [
        {
            form + name: value
            for form in ("", "file_", "exact_")
            for name, value in plain_rules.measures(
                *plain_rules.ranking(hits, files, gold, form, echoes), k
            ).items()
        }
        for gold, hits in zip(golds, replies, strict=True)
    ]
    agree(toy, replies, expected)


def agree(toy, replies, expected):
    scores = toy.score(toy.run(replies), measures=expected[0], by="query")
    for score, wanted, hits in zip(scores, expected, replies, strict=True):
        found = {name: estimate.value for name, estimate in score.measures.items()}
        assert found == pytest.approx(wanted, abs=1e-12), hits


def with_modules(draw, files, golds, replies, only_modules):
    """Adds what only sets know: a module as an answer, and a whole file as a hit."""
    for gold, hits in zip(golds, replies, strict=True):
        path = draw.choice(sorted(files))
        if only_modules:
            gold[:] = {row[0]: (row[0], "<module>", *row[2:]) for row in gold}.values()
        elif draw.random() < 0.5:
            gold.append((path, "<module>", *draw.choice([("right", 1, 4), ("neutral", 0, None)])))
        if draw.random() < 0.4:
            hits.append(at(path, 1, max(1, files[path][0][3] + draw.choice([-2, -1, 0, 9]))))


@pytest.mark.parametrize(
    ("seed", "task"), list(enumerate(["callers", "callees", "importers", "read"] * 2))
)
def test_the_sql_agrees_with_the_plain_rules_of_sets_and_lines(tmp_path, seed, task):
    _, files, golds, replies = random_case(tmp_path / "ranked", seed)
    with_modules(random.Random(seed), files, golds, replies, TASKS[task].answers_are_files)
    toy = Toy(tmp_path, [query(*gold) for gold in golds], files, task=task)
    expected = [
        plain_sets.measures(hits, files, gold, TASKS[task])
        for gold, hits in zip(golds, replies, strict=True)
    ]
    agree(toy, replies, expected)


@pytest.mark.parametrize("task", ["symbol", "callees", "read"])
def test_row_order_and_thread_count_change_no_bit(tmp_path, monkeypatch, task):
    toy, _, _, replies = random_case(tmp_path, 0, task)
    lines = toy.lines({"hits": h, "tokens": n, "latency_ms": n / 7} for n, h in enumerate(replies))
    results = []
    for threads in (1, 4):
        monkeypatch.setenv("PLUMBRANK_THREADS", str(threads))
        random.Random(threads).shuffle(lines)
        results.append(toy.score(write_lines(tmp_path / "mine.jsonl", lines)))
    assert results[0] == results[1]
