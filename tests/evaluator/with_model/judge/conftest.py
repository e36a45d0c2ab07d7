import pytest

from tests.evaluator.with_model.judge.shop import Shop
from tests.submissions.with_model.models.fixtures import scripted, tiny  # noqa: F401


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("judged"))
