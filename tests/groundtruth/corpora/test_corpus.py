import shutil

import pytest

from groundtruth import InputError
from groundtruth.building.build import build_from_folder, build_pinned
from groundtruth.corpora import pins
from groundtruth.corpora.access import copy_corpus, pinned_corpus
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.dataset import declarations
from tests.groundtruth.samples import SHOP, files_in, sha256, tar_gz, write_folder

SHOP_PATHS = ["shop/__init__.py", "shop/stock.py", "shop/tills.py"]


@pytest.fixture
def pin_shop(index, tmp_path, monkeypatch):
    def pin(extra_files, include="shop/**/*.py"):
        data = tar_gz({f"shop-1/{path}": text for path, text in (SHOP | extra_files).items()})
        index.publish("shop", "shop-1.tar.gz", data)
        table = f"""\
            [shop]
            version = "1"
            archive = "shop-1.tar.gz"
            sha256 = "{sha256(data)}"
            licence = "MIT"
            language = "python"
            include = ["{include}"]
            split = "test"
            """
        write_folder(tmp_path, {"corpora.toml": table})
        monkeypatch.setattr(pins, "FILE", tmp_path / "corpora.toml")
        quotas = declarations.own_code()["symbol"].quotas
        rows = declarations.FILE.read_text()
        rows += '\n[datasets."symbol-shop@1"]\ntask = "symbol"\ncorpora = ["shop"]\n'
        rows += "".join(f"quotas.{name} = {most}\n" for name, most in quotas.items())
        write_folder(tmp_path, {"datasets.toml": rows})
        monkeypatch.setattr(declarations, "FILE", tmp_path / "datasets.toml")

    return pin


def test_a_corpus_holds_source_files_and_no_settings(pin_shop):
    pin_shop({"setup.py": "raise SystemExit", "pyproject.toml": "", "shop/setup.cfg": ""})
    assert files_in(pinned_corpus("shop").folder) == SHOP_PATHS


def test_a_copy_is_writable_and_apart_from_the_cache(pin_shop, tmp_path):
    pin_shop({})
    [record] = build_pinned("symbol-shop").manifest.corpora
    assert copy_corpus(record, tmp_path / "copy") == files_in(tmp_path / "copy") == SHOP_PATHS
    assert (tmp_path / "copy/shop/stock.py").stat().st_mode & 0o200
    (tmp_path / "copy/shop/stock.py").write_text("changed")
    assert pinned_corpus("shop").digest == record.digest


def test_a_corpus_changed_in_the_cache_is_not_copied(pin_shop, tmp_path):
    pin_shop({})
    [record] = build_pinned("symbol-shop").manifest.corpora
    (pinned_corpus("shop").folder / "shop/stock.py").unlink()
    with pytest.raises(InputError, match="Delete that folder"):
        copy_corpus(record, tmp_path / "copy")


def test_an_unsafe_archive_leaves_no_corpus(pin_shop, cache):
    pin_shop({"../../escaped.py": ""})
    with pytest.raises(InputError, match="leads outside"):
        pinned_corpus("shop")
    assert list(cache.parent.rglob("*.py")) == []


def test_globs_that_match_nothing_are_an_error(pin_shop):
    pin_shop({}, include="src/**/*.py")
    with pytest.raises(InputError, match=r"\[shop\] includes no file"):
        pinned_corpus("shop")


def test_a_folder_is_read_without_environments_hidden_folders_or_links(tmp_path):
    clutter = ["env/pyvenv.cfg", "env/a.py", ".git/a.py", "node_modules/a.py", "._a.py", "a.txt"]
    folder = write_folder(tmp_path / "my shop", SHOP | dict.fromkeys(clutter, ""))
    (folder / "loop").symlink_to(folder)
    (folder / "link.py").symlink_to(folder / "shop/stock.py")
    found = folder_corpus(folder, "python")
    assert (found.name, list(found.files)) == ("my-shop", SHOP_PATHS)


def test_a_folder_that_has_changed_or_gone_is_not_copied(tmp_path):
    folder = write_folder(tmp_path / "code", SHOP)
    [record] = build_from_folder("symbol", folder).manifest.corpora
    write_folder(folder, {"new.py": ""})
    with pytest.raises(InputError, match="has changed since the dataset was built"):
        copy_corpus(record, tmp_path / "copy")
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="no longer here"):
        copy_corpus(record, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()
