"""The models behind chromadb and hybrid, each run in its system's own environment."""

import json
import os
import subprocess

import pytest

from submissions.registry.folder import open_system
from submissions.registry.install import install

pytestmark = [pytest.mark.heavy, pytest.mark.slow, pytest.mark.network]

RERANK = """\
from reranker import Reranker
passages = [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
    "kilometers.",
    "Berlin is well known for its museums.",
]
reranker = Reranker(f"{models}/cross-encoder/ms-marco-MiniLM-L6-v2")
print(reranker.scores("How many people live in Berlin?", passages).tolist())
"""
EMBED = """\
from vectors import embed_corpus
_, vectors = embed_corpus(f"{models}/Xenova/all-MiniLM-L6-v2", sys.argv[1])
print([vector.tolist() for vector in vectors])
"""


def printed_by(name, code, folder, *arguments):
    system = open_system(name)
    environment = install(system).folder
    code = f"import sys\nmodels = {str(environment / 'models')!r}\n{code}"
    command = [environment / "bin/python", "-B", "-c", code, *arguments]
    env = os.environ | {"PYTHONPATH": f"{system.path}:{system.path}/../ripgrep"}
    return subprocess.check_output(command, cwd=folder, env=env, text=True).splitlines()


def test_the_exported_reranker_gives_the_scores_of_its_model_card(tmp_path):
    (scores,) = printed_by("hybrid", RERANK, tmp_path)
    assert json.loads(scores) == pytest.approx([8.607, -4.320], abs=0.3)


def test_a_second_release_embeds_only_what_changed_and_gets_a_cold_builds_vectors(tmp_path):
    kept, empty, source = tmp_path / "kept", tmp_path / "empty", tmp_path / "a.py"
    kept.mkdir()
    empty.mkdir()
    source.write_text("def add(a, b):\n    return a + b\ndef negate(a):\n    return -a\n")
    assert len(printed_by("chromadb", EMBED, tmp_path, kept)) == 1
    source.write_text(source.read_text().replace("-a", "0 - a"))
    said, warm = printed_by("chromadb", EMBED, tmp_path, kept)
    assert said == "Reused 1 of 2 vectors."
    assert [warm] == printed_by("chromadb", EMBED, tmp_path, empty)
