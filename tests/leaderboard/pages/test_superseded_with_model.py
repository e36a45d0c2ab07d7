"""Results that need a model stay on the site when their dataset is superseded, and say so."""

import pytest

from groundtruth.loading import Dataset
from submissions.with_model.generation import arms
from tests.evaluator.with_model.answers import test_model_boards as model_boards
from tests.evaluator.with_model.judge import test_publishing as judged

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("version_1")]
judged_page = judged.page


def test_a_judges_report_is_marked(judged_page, monkeypatch):
    assert "## search-python@1.0, by made-up" in judged_page()
    monkeypatch.setattr(Dataset, "is_superseded", True)
    assert "## search-python@1.0 (superseded), by made-up" in judged_page()


def test_a_models_run_is_marked(tmp_path, monkeypatch):
    monkeypatch.setattr(arms, "STORED", tmp_path)
    model_boards.store_answers(tmp_path / "grounding-python/mine", {"no-context": 10})
    assert "superseded" not in model_boards.page("grounding-python").text
    monkeypatch.setattr(Dataset, "is_superseded", True)
    assert "grounding-python@1, which is superseded" in model_boards.page("grounding-python").text
