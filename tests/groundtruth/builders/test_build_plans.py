"""A builder reads the corpora and the quotas of its plan, and no others."""

from collections import Counter

import pytest

from groundtruth.builders.question import BuildPlan
from groundtruth.builders.running import run_builder
from groundtruth.builders.with_model.grounding import older_release
from groundtruth.dataset.declarations import own_code
from groundtruth.errors import InputError
from tests.groundtruth.samples import parse_corpus

CODE = {"a.py": "".join(f"def step_{letter}(): ...\n" for letter in "abcdefghij")}


def strata(task, **quotas):
    quotas = dict.fromkeys(own_code()[task].quotas, 0) | quotas
    plan = BuildPlan(task, [], quotas, repo=parse_corpus(CODE).corpus)
    [built] = run_builder(f"lookup.{task}", plan)
    return Counter(question.stratum for question in built.questions)


def test_the_quotas_decide_how_many_questions_are_asked():
    assert strata("symbol", unique=7, total=9, per_file=9) == {"unique": 7}
    read = strata("read", by_name=3, by_location=1, total=9, per_file=9)
    assert read == {"name_short": 3, "location_short": 1}


def test_a_corpus_of_locate_must_name_its_repository(tmp_path):
    cases = tmp_path / "cases.csv"
    cases.write_text("instance_id,repo,version,problem_statement,patch\na,my/shop,1,Wrong.,none\n")
    with pytest.raises(InputError, match=r"\[mako\] has no `repository`"):
        list(run_builder("imported.locate", BuildPlan("locate", ["mako"], {}, cases=cases)))


def test_a_corpus_of_grounding_must_name_an_older_release():
    with pytest.raises(InputError, match=r"\[sample\] names no `older` release"):
        older_release(parse_corpus(CODE))
