"""This module judges a function that a model wrote, by the corpus's own tests."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from evaluator.with_model.answers import similarity
from evaluator.with_model.answers.verdicts import AnswerToGrade, AnswerVerdict
from evaluator.with_model.answers.written import body_in
from groundtruth.builders.with_model.proofs import stored_proofs
from groundtruth.builders.with_model.suite_runner import SuiteRunner, open_suite
from groundtruth.corpora.access import pinned_corpus
from groundtruth.errors import InputError
from groundtruth.host.confined import require
from groundtruth.loading import CorpusRecord


def grade(
    corpus: CorpusRecord, cases: Sequence[AnswerToGrade], allow_unconfined: bool
) -> Iterator[AnswerVerdict]:
    require(allow_unconfined)
    assert corpus.derived
    name = corpus.derived[1]
    proofs = stored_proofs(pinned_corpus(name))
    for case in cases:
        if case.target not in proofs.tests or case.why != proofs.summary(case.target):
            raise InputError(
                f"{case.answer.query_id}: its tests are not those that are stored for {name}. "
                "Build the dataset again."
            )
    with open_suite(name, allow_unconfined) as suite:
        yield from graded_on(suite, proofs.tests, cases)


def graded_on(
    suite: SuiteRunner, tests: Mapping[str, Mapping[str, int]], cases: Sequence[AnswerToGrade]
) -> Iterator[AnswerVerdict]:
    attempt = cache(lambda target, body: suite.attempt(target, body, tests[target]))
    for case in cases:
        assert case.target
        reply, original = case.answer.text, suite.own_body(case.target)
        body = reply and body_in(reply, case.target.partition("::")[2].rpartition(".")[2])
        name = attempt(case.target, body) if body else "refused" if reply is None else "unreadable"
        if name in ("failed", "timeout") and attempt(case.target, original) != "passed":
            raise InputError(
                f"{case.answer.query_id}: its tests fail here even with the original body, so no "
                "answer can be scored. Use Linux and Python 3.11, on a machine that is not busy."
            )
        measures = {
            "pass_rate": float(name == "passed"),
            "codebleu": similarity.codebleu(body, original) if body else 0.0,
            "ast_similarity": similarity.ast_similarity(body, original) if body else 0.0,
            "context_utilisation": similarity.context_utilisation(
                body or "", original, case.answer.context_names, case.text
            ),
        }
        yield AnswerVerdict(name=name, measures=measures)
