"""The audit of grounding: our reading of each library, against what importing it finds."""

import json
import sys
from pathlib import Path

import pytest

import groundtruth
from groundtruth.builders.with_model.grounding import asked_name
from groundtruth.corpora.access import open_corpus
from groundtruth.host import confined
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.api import Api, Lack
from groundtruth.languages.python.suites import installed
from groundtruth.languages.source import Definition
from tests.evaluator.with_model.answers.test_outcome_datasets import rows_of

pytestmark = [pytest.mark.slow, pytest.mark.network]

LIBRARIES = """
anyio==4.7.0 django==5.2 flask==3.1.0 httpx==0.28.1 pint==0.24.4
asgiref==3.8.1 blinker==1.9.0 certifi==2024.12.14 click==8.1.7 flexcache==0.3 flexparser==0.4
h11==0.14.0 httpcore==1.0.7 idna==3.10 itsdangerous==2.2.0 jinja2==3.1.4 markupsafe==3.0.2
platformdirs==4.3.6 sniffio==1.3.1 sqlparse==0.5.3 typing-extensions==4.16.0 werkzeug==3.1.3
"""
PROBE = """
import inspect, json, pkgutil, sys
import django, django.conf

apps = "admin auth contenttypes flatpages messages redirects sessions sites staticfiles".split()
django.conf.settings.configure(INSTALLED_APPS=[f"django.contrib.{app}" for app in apps])
django.setup()

def look(name):
    try:
        return pkgutil.resolve_name(name)
    except AttributeError:
        return "absent"
    except (Exception, SystemExit):
        return "not importable"

def takes(found):
    if isinstance(found, str):
        return found
    named = inspect.signature(found).parameters.values()
    return [p.name for p in named if p.kind != p.VAR_POSITIONAL and p.name != "self"]

asked, holders = json.load(sys.stdin)
found = {name: look(name) for name in holders}
members = [f"{n}.{m}" for n, h in found.items() if not isinstance(h, str) for m in dir(h)]
print("\\n" + json.dumps([{name: takes(look(name)) for name in asked}, members]))
"""


@pytest.mark.heavy
@pytest.mark.skipif(not confined.available(), reason="needs bubblewrap")
@pytest.mark.parametrize("number", range(5))
def test_python_agrees_with_the_gold_and_on_which_names_exist(tmp_path, number):
    dataset = groundtruth.load("grounding-python")
    corpus = dataset.manifest.corpora[number]
    api = Api(ParsedCorpus(open_corpus(corpus)))
    public = api.public()
    names = {target.symbol_id: name for name, target in public.items()}
    gold = {
        asked_name(query["text"]) or names[right["symbol_id"]]: (
            right["why"].removeprefix("takes (").removesuffix(")").split(", ")
            if right
            else "absent"
        )
        for query, right in rows_of(dataset, corpus)
    }
    classes = [n for n, d in public.items() if isinstance(d, Definition) and d.kind == "class"]
    holders = sorted({*classes, *(name.rpartition(".")[0] for name in public)})
    packages = installed(LIBRARIES.split())
    where = confined.Confinement(
        tmp_path, [packages], {"PYTHONPATH": str(packages)}, confined.Limits(seconds=600)
    )
    python = str(Path(sys.executable).resolve())
    ran = where.run([python, "-S", "-c", PROBE], json.dumps([list(gold), holders]).encode())
    assert ran.returncode == 0, ran.output
    found, members = json.loads(ran.output.splitlines()[-1])
    members = [name for name in members if "._" not in name]
    print(corpus.name, len(gold), "questions;", len(members), "names")
    denied = [name for name in members if api.look_up(name) is Lack.ABSENT]
    # Importing this module would need matplotlib, and all that it needs.
    gold = {name: said for name, said in gold.items() if not name.startswith("pint.matplotlib.")}
    differing = {name: found[name] for name in gold if found[name] != gold[name]}
    assert differing == {}
    # Django's models gain members, such as `logentry_set`, whose names stand nowhere in its code.
    assert len(denied) == (17 if corpus.name == "django" else 0), denied
    assert len(members) > 400
