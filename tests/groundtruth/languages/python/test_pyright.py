import pytest

from groundtruth import InputError
from groundtruth.languages.python import pyright
from groundtruth.languages.python.pyright import Declaration, declarations
from groundtruth.languages.python.sites import read_sites
from tests.groundtruth.languages.programs import hanging_program
from tests.groundtruth.samples import parse_corpus

pytestmark = pytest.mark.slow


def resolve(files):
    parsed = parse_corpus(files)
    return declarations(parsed, read_sites(parsed.files["use.py"], ()))


def test_a_package_in_any_folder_beats_its_stub_and_a_cut_build_resumes(cache, monkeypatch):
    files = {
        "lib/requests/__init__.py": "def get(): ...\ndef put(): ...\n",
        "use.py": "import requests\nrequests.get()\nrequests.put()\n",
    }
    expected = [[Declaration(True, "lib/requests/__init__.py", line, 4)] for line in (1, 2)]
    monkeypatch.setattr(pyright, "_BATCH", 1)
    assert resolve(files) == expected

    lost, kept = cache.glob("pyright/*.json")
    answers = lost.read_bytes()
    lost.unlink()
    with monkeypatch.context() as broken:
        broken.setattr(pyright, "_NODE", "/usr/bin/false")
        with pytest.raises(InputError, match=r"pyright failed \(it stopped\)"):
            resolve(files)
        assert list(cache.glob("pyright/*.json")) == [kept]
        lost.write_bytes(answers)
        assert resolve(files) == expected
        lost.write_text("[")
        with pytest.raises(InputError, match="is damaged"):
            resolve(files)


def test_the_build_fails_if_its_own_package_resolves_to_a_bundled_stub(cache):
    files = {"requests/__init__.py": "", "use.py": "from requests.api import get\nget('')\n"}
    with pytest.raises(InputError, match=r"use.py:2: .* bundled stub of requests"):
        resolve(files)


def test_a_folder_that_is_a_package_is_imported_by_its_name_and_installed_ones_are_not(cache):
    files = {
        "__init__.py": "def f(): ...\n",
        "use.py": "import sample, pytest\nsample.f()\npytest.main()\nlen('')\n",
    }
    own, installed, builtin = resolve(files)
    assert (own, installed) == ([Declaration(True, "__init__.py", 1, 4)], [])
    assert [found.path for found in builtin] == ["stdlib/builtins.pyi"]


def test_a_server_that_hangs_is_stopped_at_the_time_limit(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(pyright, "_NODE", hanging_program(tmp_path))
    monkeypatch.setattr(pyright, "TIME_LIMIT", 0.1)
    with pytest.raises(InputError, match=r"pyright failed \(it was stopped at its time limit of"):
        resolve({"use.py": "len('')\n"})
