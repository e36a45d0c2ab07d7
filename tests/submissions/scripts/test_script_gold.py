"""The released scripts, played on their corpora and checked against Python's own parser."""

import ast
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import groupby

import pytest

import groundtruth
from evaluator.matching.scripts.states import States
from groundtruth.corpora.derived.subpackage import pairs
from groundtruth.corpora.edits import changes, cut, replacement
from groundtruth.corpora.opening import open_corpus
from groundtruth.dataset.steps import Step
from groundtruth.dataset.tables import Symbol
from tests.submissions.scripts.fakes import figures, saved

WHOLE = pytest.mark.heavy
TIMED = ("freshness-python", "freshness-callers-python", "upgrade-python")


@pytest.mark.parametrize(
    ("step", "after"),
    [
        (Step(action="write", path="a", line=2, text="x\n"), {"a": b"f = 1\nx\nff = f"}),
        (Step(action="write", path="a", line=9, text="x\n"), {"a": b"f = 1\nff = f\nx\n"}),
        (Step(action="delete", path="a", line=1, end_line=1), {"a": b"ff = f"}),
        (Step(action="copy", path="b", source="a", line=2, end_line=2), {"b": b"ff = f\n"}),
        (Step(action="rename", path="a", name="f", text="g"), {"a": b"g = 1\nff = g"}),
        (Step(action="refresh"), {}),
    ],
)
def test_a_step_changes_whole_lines_and_whole_words(step, after):
    assert changes(step, {"a": b"f = 1\nff = f"}) == after


@cache
def definitions(data):
    """By qualified name."""

    def within(node, prefix):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield prefix + child.name, child
                yield from within(child, f"{prefix}{child.name}.")
            elif not isinstance(child, ast.expr):
                yield from within(child, prefix)

    return dict(within(ast.parse(data), ""))


def scenes(dataset):
    """The corpus, scene number, query ids, and the files before and after."""
    script = sorted((Step(**row) for row in dataset.steps.to_pylist()), key=lambda s: s[1:3])
    for corpus in dataset.manifest.corpora:
        files = open_corpus(corpus).files
        own = (step for step in script if step.query_id.split(":")[1] == corpus.name)
        for number, grouped in groupby(own, lambda step: step.scene):
            before, scene = files, list(grouped)
            for step in scene:
                changed = changes(step, files)
                assert all(definitions(data) is not None for data in changed.values() if data)
                files = {p: data for p, data in (files | changed).items() if data is not None}
            yield corpus.name, number, scene, before, files


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize(
    "name",
    [
        *(f"{name}-dev" for name in TIMED),
        *(pytest.param(name, marks=WHOLE) for name in TIMED),
    ],
)
@pytest.mark.slow
@pytest.mark.network
def test_the_gold_of_each_state_is_what_the_played_files_hold(name):
    dataset = groundtruth.load(name)
    states = States(Symbol(**row) for row in dataset.symbols.to_pylist())
    queries = {query["query_id"]: query for query in dataset.queries.to_pylist()}
    gold, checked = dataset.gold.to_pylist(), 0
    for corpus, number, scene, before, after in scenes(dataset):
        asked = {step.query_id for step in scene}
        for row in (row for row in gold if row["query_id"] in asked):
            query, files = (
                queries[row["query_id"]],
                {number - 1: before, number: after}[row["state"]],
            )
            node = definitions(files.get(row["path"], b"")).get(row["symbol_id"].partition("::")[2])
            if query["operation"] == "callers":
                calls = (n.func for n in ast.walk(node) if isinstance(n, ast.Call))
                holds = any(getattr(called, "id", None) == query["name"] for called in calls)
                assert definitions(files[query["path"]])[query["name"]].lineno == query["line"]
            else:
                holds = node is not None
                mentions = (data for data in files.values() if query["name"].encode() in data)
                names = [found.name for data in mentions for found in definitions(data).values()]
                assert not holds or names.count(query["name"]) == 1
            assert holds == (row["label"] == "right"), row
            if holds:
                place = states.place(corpus, row["path"], row["symbol_id"], row["state"])
                assert (place.def_line, place.end_line) == (node.lineno, node.end_lineno)
            if query["stratum"] == "bystander_callers":
                assert before[row["path"]] == after[row["path"]]
            checked += 1
    assert checked == len(gold)


@pytest.mark.parametrize("name", ["gate-python-dev", pytest.param("gate-python", marks=WHOLE)])
@pytest.mark.slow
@pytest.mark.network
def test_a_gate_edit_deletes_a_function_or_gives_it_a_required_parameter(name):
    dataset = groundtruth.load(name)
    queries = {query["query_id"]: query for query in dataset.queries.to_pylist()}
    for _, _, [step], files, _ in scenes(dataset):
        query = queries[step.query_id]
        above, _, below = cut(files[step.path], step)
        qualname = ".".join(filter(None, [query["scope"], query["name"]]))
        node = definitions(above + replacement(step, files) + below).get(qualname)
        if query["stratum"].endswith("delete"):
            assert node is None
        else:
            assert node.args.kw_defaults == [None]
        uses = sum(len(re.findall(rb"\b%b\b" % query["name"].encode(), d)) for d in files.values())
        assert uses == 1 if query["stratum"].startswith("harmless") else uses > 3


@pytest.mark.parametrize(("name", "edits"), [*zip(TIMED, (80, 64, 81), strict=True)])
def test_each_edit_is_a_cluster_of_a_few_probes_that_an_empty_or_old_index_fails(name, edits):
    dataset = groundtruth.load(name)
    clusters = {query["query_id"]: query["cluster"] for query in dataset.queries.to_pylist()}
    polled = defaultdict(list)
    for step in dataset.steps.to_pylist():
        if step["action"] in ("await", "expect", "watch"):
            polled[clusters[step["query_id"]], step["scene"]].append(step["action"])
    assert len(polled) == len(set(clusters.values())) == edits
    for actions in polled.values():
        assert len(actions) in (3, 4)
        assert set(actions) not in ({"await"}, {"watch"})


def test_freshness_has_twenty_edits_on_each_of_three_corpora():
    steps = groundtruth.load("freshness-python@1").steps.to_pylist()
    edits = Counter(step["query_id"].split(":")[1] for step in steps if step["action"] == "refresh")
    assert edits == {"flask": 20, "httpx": 20, "mempalace": 20}


def test_upgrade_has_fifteen_small_pairs_or_more_from_seven_projects():
    corpora = groundtruth.load("upgrade-python@1").manifest.corpora
    assert len(corpora) >= 15
    assert len({pairs()[corpus.name]["project"] for corpus in corpora}) == 7
    assert max(corpus.lines for corpus in corpora) <= 20_000


@pytest.mark.slow
def test_an_upgrade_pools_the_queries_of_its_pairs(tmp_path):
    dataset = groundtruth.load("upgrade-python-dev@1")
    states = States(Symbol(**row) for row in dataset.symbols.to_pylist())
    lines = []
    for row in dataset.gold.to_pylist():
        if row["query_id"].split(":")[1] == "requests-2.32.1" and row["why"].endswith(
            "new release"
        ):
            place = states.place("requests-2.32.1", row["path"], row["symbol_id"], 1)
            seen = {"hits": [{"path": place.path, "start_line": place.def_line}]}
            observed = {
                "before": seen,
                "refreshed_ms": 0,
                "answers": [seen | {"asked_ms": 1, "ms": 2}],
            }
            lines.append({"query_id": row["query_id"], **seen, "observed": observed})
    # One of the 9 added names and 8 of the 16 unchanged are in this pair, and are answered.
    scores = figures(saved(lines, tmp_path), dataset)
    assert scores["correctness"] == pytest.approx((0 + 1 / 9 + 8 / 16) / 3)
