"""What must hold of the released grounding and codegen datasets."""

from collections import Counter

import pytest

import groundtruth
from evaluator.with_model.answers import codegen, grounding
from evaluator.with_model.answers.verdicts import AnswerToGrade
from groundtruth.builders.with_model.proofs import stored_proofs
from groundtruth.corpora.access import open_corpus, pinned_corpus
from groundtruth.host import confined
from groundtruth.languages.python.bodies import STUB, code_of, function_in, statements
from submissions.with_model.generation.arms import ModelAnswer
from tests.evaluator.with_model.answers.test_generating import right_answer

pytestmark = [pytest.mark.slow, pytest.mark.network]


def rows_of(dataset, corpus):
    gold = {row["query_id"]: row for row in dataset.gold.to_pylist()}
    queries = [q for q in dataset.queries.to_pylist() if q["corpus"] == corpus.name]
    return [(query, gold.get(query["query_id"])) for query in queries]


def case(query, gold, reply):
    answer = ModelAnswer(query_id=query["query_id"], text=reply)
    return AnswerToGrade(answer, query["text"], gold and gold["symbol_id"], gold and gold["why"])


@pytest.mark.parametrize(("name", "fewest"), [("grounding-python", 200), ("codegen-python", 60)])
def test_each_has_its_size_and_every_stratum(name, fewest):
    dataset = groundtruth.load(name)
    sizes = Counter(dataset.stored_queries["stratum"].to_pylist())
    assert sizes.total() >= fewest
    assert all(sizes[stratum] >= 15 for stratum in dataset.task.strata)


def test_systems_see_neither_a_tasks_body_nor_its_tests():
    dataset = groundtruth.load("codegen-python")
    assert set(dataset.stored_queries["text"].to_pylist()) == {None}
    assert not any(dataset.symbols["is_test"].to_pylist())
    for record in dataset.manifest.corpora:
        shown, proofs = open_corpus(record), stored_proofs(pinned_corpus(record.derived[1]))
        for query, gold in rows_of(dataset, record):
            stub = function_in(shown.files[gold["path"]], gold["symbol_id"].partition("::")[2])
            assert code_of(statements(stub)) == STUB
            assert f"def {stub.name}(" in query["text"]
            assert query["text"].rstrip().endswith('"""')
            assert gold["why"] == proofs.summary(gold["symbol_id"])


@pytest.mark.heavy
def test_the_gold_of_every_grounding_question_is_right_and_an_invented_parameter_is_not():
    dataset = groundtruth.load("grounding-python")
    for corpus in dataset.manifest.corpora:
        rows = rows_of(dataset, corpus)
        replies = [(q, g, right_answer(q["text"], g)) for q, g in rows]
        cases = [case(*reply) for reply in replies]
        cases += [case(q, g, said.replace("(", "(made_up, ")) for q, g, said in replies if g]
        names = [verdict.name for verdict in grounding.grade(corpus, cases, False)]
        assert names == ["right"] * len(rows) + ["hallucinated"] * (len(cases) - len(rows))


@pytest.mark.heavy
@pytest.mark.skipif(not confined.available(), reason="needs bubblewrap")
def test_every_task_passes_with_its_original_as_the_reply():
    dataset = groundtruth.load("codegen-python")
    for corpus in dataset.manifest.corpora:
        files, cases = pinned_corpus(corpus.derived[1]).files, []
        for query, gold in rows_of(dataset, corpus):
            function = function_in(files[gold["path"]], gold["symbol_id"].partition("::")[2])
            lines = files[gold["path"]].decode().splitlines()
            source = "\n".join(lines[function.lineno - 1 : function.end_lineno])
            cases.append(case(query, gold, f"```python\n{source}\n```"))
        names = [verdict.name for verdict in codegen.grade(corpus, cases, False)]
        assert names == ["passed"] * len(cases)
