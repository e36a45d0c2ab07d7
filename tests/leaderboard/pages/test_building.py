"""What building the site refuses, and what its code may not know."""

import re
from pathlib import Path

import pytest

from groundtruth.errors import InputError
from leaderboard.pages.building import build_site
from submissions.formats.runfiles import bundled_systems
from tests.leaderboard import entrants

ROOT = Path(__file__).parents[3]


def test_the_site_knows_no_system_by_name():
    names = re.compile(rf"\b({'|'.join(map(re.escape, bundled_systems()))})\b", re.IGNORECASE)
    sources = [*ROOT.glob("leaderboard/[bp]*/*.py"), *ROOT.glob("leaderboard/pages/templates/*")]
    assert not [found for file in sources for found in names.findall(file.read_text("utf-8"))]


def test_a_folder_of_other_files_is_never_emptied(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="left as it is"):
        build_site(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize("name", ["index", "a b", "<b>"])
def test_a_name_that_cannot_be_a_page_is_refused_before_anything_is_written(tmp_path, name):
    with pytest.raises(InputError, match="Rename the folder"):
        build_site(tmp_path / "site", [entrants.enter(tmp_path / name)])
    assert not (tmp_path / "site").exists()
