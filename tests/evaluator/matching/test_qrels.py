"""TREC runs against qrels, with trec_eval's own output and pytrec_eval as the oracles."""

import gzip
import random
from pathlib import Path

import pytest
import pytrec_eval

import evaluator
from evaluator.matching import qrels as grading
from groundtruth import InputError

TREC_EVAL = Path(__file__).parents[4] / "shared" / "data" / "trec_eval"
NAMES = {"map": "map", "recip_rank": "mrr", "ndcg": "ndcg"}
NAMES |= {f"success_{k}": f"success@{k}" for k in (1, 5, 10)}
for theirs, ours in {
    "P": "precision",
    "recall": "recall",
    "ndcg_cut": "ndcg",
    "map_cut": "map",
}.items():
    NAMES |= {f"{theirs}_{k}": f"{ours}@{k}" for k in (5, 10, 20, 100, 1000)}

RUN = "1 Q0 a 1 3.0 x\n1 Q0 b 2 2.0 x\n2 Q0 a 1 9.5 x\n2 Q0 c 2 1.0 x\n"
QRELS = "1 0 b 1\n2 0 a 2\n2 0 c 0\n"


def score(folder, run=RUN, qrels=QRELS, measures="mrr", **options):
    for name, content in {"run.txt": run, "qrels.txt": qrels}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return evaluator.score(
        folder / "run.txt", qrels=folder / "qrels.txt", measures=measures, **options
    )


def mrr(folder, **files):
    return score(folder, **files)[0].measures["mrr"].value


@pytest.mark.skipif(not TREC_EVAL.is_dir(), reason="needs trec_eval's test files in ../shared/data")
@pytest.mark.parametrize(
    ("run", "qrels", "output"),
    [
        ("results.test", "qrels.test", "out.test.aq"),
        ("results.test", "qrels.test.with-comments", "out.test.aq"),
        ("results.trunc", "qrels.test", "out.test.aqc"),
    ],
)
@pytest.mark.slow
def test_it_reproduces_trec_eval_for_each_topic(run, qrels, output):
    rows = [line.split() for line in (TREC_EVAL / output).read_text().splitlines()]
    published = {(topic, NAMES[name]): value for name, topic, value in rows if name in NAMES}
    options = {"qrels": TREC_EVAL / qrels, "measures": NAMES.values()}
    scores = [
        s for by in (None, "query") for s in evaluator.score(TREC_EVAL / run, by=by, **options)
    ]
    found = {(s.group or "all", m): f"{e.value:.4f}" for s in scores for m, e in s.measures.items()}
    assert found == published


@pytest.mark.parametrize("order", ["best first", "shuffled"])
@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_pytrec_eval_on_ties_and_graded_labels(tmp_path, monkeypatch, seed, order):
    monkeypatch.setattr(grading, "_ROWS_AT_ONCE", 500)
    draw = random.Random(seed)
    documents = [f"{stem}{n}" for stem in ("d", "D", "é", "a-long-document-id-") for n in range(15)]

    def some(value):
        return {name: value() for name in draw.sample(documents, draw.randint(1, 40))}

    def with_ties():
        return draw.choice([draw.random(), draw.randint(-2, 2), -0.0, 1 + draw.random() * 1e-9])

    qrels = {f"t{n}": some(lambda: draw.choice([0, 0, 0, 1, 2, 3])) for n in range(80)}
    run = {f"t{n}": some(with_ties) for n in range(5, 85)}
    rows = [(t, d, s) for t in run for d, s in sorted(run[t].items(), key=lambda hit: -hit[1])]
    if order == "shuffled":
        draw.shuffle(rows)
    asked = {"map", "recip_rank", "ndcg", "success", "P", "recall", "ndcg_cut", "map_cut"}
    expected = pytrec_eval.RelevanceEvaluator(qrels, asked).evaluate(run)

    scores = score(
        tmp_path,
        "".join(f"{topic} Q0 {name} 0 {value!r} x\n" for topic, name, value in rows),
        "".join(f"{t} 0 {name} {grade}\n" for t in qrels for name, grade in qrels[t].items()),
        NAMES.values(),
        by="query",
    )
    assert {s.group for s in scores} == qrels.keys()
    for found in scores:
        wanted = expected.get(found.group, dict.fromkeys(NAMES, 0))
        for theirs, ours in NAMES.items():
            assert found.measures[ours].value == pytest.approx(wanted[theirs], abs=1e-9)


def test_a_negative_grade_is_not_relevant_and_gains_nothing(tmp_path):
    [found] = score(tmp_path, qrels="1 0 a -1\n1 0 b 1\n", measures="ndcg@2")
    assert found.measures["ndcg@2"].value == pytest.approx(0.630930, abs=1e-6)


def test_every_judged_topic_counts_and_others_are_skipped_with_a_warning(tmp_path, capsys):
    assert mrr(tmp_path, qrels="1 0 b 1\n7 0 a 1\n") == 0.25
    assert "skipping 1 of its topics, such as '2'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "run",
    [
        RUN.replace(" ", "\t"),
        RUN.replace(" Q0", "\tQ0"),
        RUN.replace(" ", "   "),
        RUN.replace("2 Q0 c", " 2  Q0 c"),
        RUN.replace("\n", "\r\n\r\n"),
        RUN.replace("\n", " \n"),
        RUN.replace("x\n", "x and more\n", 1),
        "# made on day 12 x\n" + RUN,
        RUN.rstrip(),
        RUN.encode("utf-8-sig"),
        RUN.encode("utf-16"),
        gzip.compress(RUN.encode(), mtime=0),
    ],
    ids=repr,
)
def test_a_run_means_the_same_however_it_is_spaced_or_encoded(tmp_path, run, capsys):
    assert mrr(tmp_path, run=run) == 0.75
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "qrels",
    [
        "query-id\tcorpus-id\tscore\n1\tb\t1\n2\ta\t2\n",
        "My labels\nScore;Query-ID;Corpus-ID\n1;1;b\n2;2;a\n",
        QRELS + "1 0 b 1\n",
        QRELS.replace("b 1", "b 1.0"),
        QRELS.encode("utf-16"),
    ],
    ids=repr,
)
def test_beir_qrels_and_untidy_qrels_mean_the_same(tmp_path, qrels):
    assert mrr(tmp_path, qrels=qrels) == 0.75


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"run": RUN + "\n2 Q0 d 3 0."}, r"run.txt:6: the line is cut short"),
        ({"run": RUN.replace("2.0", "NaN")}, r"run.txt:2: score is 'NaN'"),
        ({"run": RUN.replace("2.0", "1e60")}, r"run.txt:2: .*single precision"),
        ({"run": RUN.replace("2.0", "2,0")}, r"run.txt:2: score is '2,0'"),
        ({"run": RUN + "2  Q0 d 3 0.5\n"}, r"run.txt:5: .*5 of 6 fields"),
        ({"run": RUN + "1 Q0 a 3 0.5 x\n"}, r"run.txt:5: topic '1' lists 'a' again, after line 1"),
        ({"run": RUN.encode().replace(b"c", b"\xe9")}, r"run.txt:4: .*not UTF-8"),
        ({"run": ""}, r"run.txt: the file is empty"),
        ({"run": "9 Q0 a 1 1 x\n"}, r"none of its topics"),
        ({"qrels": "1 0 b 1.7\n"}, r"qrels.txt:1: the grade is 1.7"),
        ({"qrels": QRELS + "1 0 b 0\n"}, r"qrels.txt:4: .*but 1 on line 1"),
        ({"qrels": RUN}, r"qrels.txt:1: qrels have 4 fields"),
        ({"qrels": "\n"}, r"qrels.txt: the file is empty"),
    ],
)
def test_bad_runs_and_qrels_are_refused_at_their_line(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        score(tmp_path, **files)


@pytest.mark.slow
def test_under_a_tight_memory_limit_it_spills_and_gives_the_same_score(tmp_path, monkeypatch):
    # Its ids alone are 100 MB. The one relevant document of each topic is at rank 4.
    name = "d" * 100
    with (tmp_path / "big.txt").open("w") as run:
        for topic in range(1000):
            run.writelines(f"{topic} Q0 {name}{n} {n} {-n} x\n" for n in range(1000))
    (tmp_path / "qrels.txt").write_text("".join(f"{t} 0 {name}3 1\n" for t in range(1000)))
    monkeypatch.setenv("PLUMBRANK_MEMORY", "100MB")
    monkeypatch.setenv("PLUMBRANK_THREADS", "1")
    [found] = evaluator.score(tmp_path / "big.txt", qrels=tmp_path / "qrels.txt")
    assert found.measures["mrr"].value == 0.25
