"""The hits of a script task are read by the same rules as any others."""

import pytest

from evaluator.matching.loading import load_runs, on_dataset
from evaluator.matching.scripts.grading import Script
from evaluator.matching.scripts.states import pairs_shown
from evaluator.reading.runs import find_runs

PATH = "msgspec/_utils.py"


@pytest.mark.slow
def test_a_window_shows_the_innermost_definition_and_a_long_one_shows_nothing():
    # The method has lines 338 to 358, and a function nested in it starts on line 339.
    spans = [(338, 338), (338, 341), (338, 358), (350, 358), (339, 341), (339, 339), (300, 360)]
    with load_runs([on_dataset(*find_runs(["bm25"]), "upgrade-python@1")]) as [loaded]:
        script = Script(loaded)
        [method] = {
            place
            for corpus in set(loaded.queries.corpus)
            for place in script.states.file(corpus, PATH, 0)
            if (place.qualname, place.def_line) == ("SchemaBuilder._init_name_map", 338)
        }
        shown = pairs_shown(loaded, [((PATH, *span, None, None), method) for span in spans])
    assert {hit[1:3] for hit, _ in shown} == {(338, 338), (338, 341), (338, 358), (350, 358)}
