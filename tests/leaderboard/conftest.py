import pytest
from bs4 import BeautifulSoup

from leaderboard.pages.building import build_site
from tests.leaderboard import entrants
from tests.versions import as_released


@pytest.fixture(scope="session")
def systems(tmp_path_factory, first_versions):
    with as_released(first_versions):
        return entrants.field(tmp_path_factory.mktemp("systems"))


@pytest.fixture(scope="session")
def site(tmp_path_factory, systems, first_versions):
    """Built with an empty cache, as in a fresh install. Beside it are its docs and that cache."""
    folder = tmp_path_factory.mktemp("clone")
    with as_released(first_versions), pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PLUMBRANK_CACHE", str(folder / "build/cache"))
        return folder / build_site(systems=systems)


@pytest.fixture(scope="module")
def page(site):
    def article(name):
        html = (site / f"{name}.html").read_text(encoding="utf-8")
        return BeautifulSoup(html, "html.parser").article

    return article
