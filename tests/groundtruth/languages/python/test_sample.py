"""On a large repository, only some sites are resolved, and the gold is none the worse."""

from pathlib import Path

import pytest

from groundtruth.builders.call_gold import labelled
from groundtruth.builders.structure import callees, callers, impact
from groundtruth.builders.structure.impact import reach
from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.calls.call_graph import CallGraph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python import sample
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.samples import as_bytes

MODULE = """\
    from m{before} import work{before} as renamed
    def work{n}(): ...
    def save(): ...
    class Base{n}:
        def __init__(self):
            work{n}()
        def save(self):
            return work{n}()
    class Heir{n}(Base{n}):
        def __init__(self):
            super().__init__()
    def by_alias{n}():
        renamed()
    def by_variable{n}():
        held{n} = work{n}
        held{n}()
    def top{n}(unknown):
        Heir{n}().save()
        unknown.save()
        by_alias{n}()
        Base{n}()
    """
FILES = {f"m{n}.py": as_bytes(MODULE.format(n=n, before=(n - 1) % 12)) for n in range(12)}


@pytest.fixture(scope="module")
def parsed():
    return ParsedCorpus(Corpus("sample", "python", Path("sample"), FILES))


@pytest.fixture(scope="module")
def whole(parsed):
    return CallGraph(parsed)


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(sample, "MOST_SITES", 100)
    monkeypatch.setattr(sample, "SIZES", {"callees": 16, "callers": 12, "impact": 10})


def labels(edges):
    return {d.symbol_id: edge.label for d, edge in edges.items()}


def test_the_drawn_functions_have_the_gold_that_the_whole_graph_gives(parsed, whole, large):
    part = CallGraph(parsed)

    def drawn(need):
        return [d for d in parsed.definitions if part.resolutions.covers(d, need)]

    assert [len(drawn(need)) for need in ("callees", "callers", "impact")] == [16, 12, 10]
    assert any(d.name.startswith("work") for d in drawn("impact"))
    assert any(r.outcome == "not_asked" for r in part.resolutions.calls)
    for d in drawn("callees"):
        assert labels(part.callees[d]) == labels(whole.callees[d])
    for d in drawn("callers"):
        assert labels(part.callers[d]) == labels(whole.callers[d])
    for d in drawn("impact"):
        for label in ("right", "decoy"):
            assert {*labelled(reach(part, d), label)} == {*labelled(reach(whole, d), label)}


def test_only_the_drawn_functions_are_asked_about(large):
    # With half the calls of `save` unresolved, impact would ask about nothing that it calls.
    files = {path: text.replace(b"unknown.save()", b"save()") for path, text in FILES.items()}
    parsed = ParsedCorpus(Corpus("sample", "python", Path("sample"), files))
    covers = CallGraph(parsed).resolutions.covers
    for need, builder in {"callees": callees, "callers": callers, "impact": impact}.items():
        asked = {(q.path, q.line) for q in questions_of(builder, parsed)}
        assert asked
        assert asked <= {(d.path, d.def_line) for d in parsed.definitions if covers(d, need)}
