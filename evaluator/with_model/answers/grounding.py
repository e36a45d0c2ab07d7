"""This module judges a grounding answer, by the corpus's own names and signatures."""

from collections.abc import Iterator, Sequence

from evaluator.with_model.answers.claims import Claim, claim_in
from evaluator.with_model.answers.verdicts import AnswerToGrade, AnswerVerdict
from groundtruth.builders.with_model.grounding import asked_name
from groundtruth.corpora.access import open_corpus
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.api import Api, Lack
from groundtruth.languages.source import Definition
from groundtruth.loading import CorpusRecord


def grade(
    corpus: CorpusRecord, cases: Sequence[AnswerToGrade], allow_unconfined: bool
) -> Iterator[AnswerVerdict]:
    api = Api(ParsedCorpus(open_corpus(corpus)))
    by_id = {definition.symbol_id: definition for definition in api.parsed.definitions}
    for case in cases:
        target = by_id[case.target] if case.target else None
        reply = case.answer.text
        name = "refused" if reply is None else verdict(api, reply, target, asked_name(case.text))
        is_read = name not in ("refused", "unreadable")
        measures = {
            "correctness": float(name == "right"),
            "hallucination_rate": float(name == "hallucinated") if is_read else None,
            "abstention_rate": float(name == "abstained") if is_read else None,
        }
        yield AnswerVerdict(name=name, measures=measures)


def verdict(api: Api, reply: str, target: Definition | None, asked: str | None) -> str:
    """`target` is None where the name that was `asked` about does not exist."""
    claim = claim_in(reply)
    if claim == "denied":
        return "wrong" if target else "right"
    if not isinstance(claim, Claim):
        return claim
    found = api.look_up(claim.name.removeprefix("src."))
    last = claim.name.rpartition(".")[2]
    if found is Lack.UNSURE:
        # Such as `app.run` for `flask.Flask.run`: the name's last part says what is meant.
        if target and last == target.name:
            found = target
        elif not target and asked and last == asked.rpartition(".")[2]:
            found = Lack.ABSENT
    if found is Lack.ABSENT:
        return "hallucinated"
    signature = api.signature(found) if isinstance(found, Definition) else None
    if signature is None or claim.parameters is None:
        return "wrong"
    claimed = claim.parameters - signature.starred
    if claimed - set(signature.names) and not signature.takes_any:
        return "hallucinated"
    is_whole = claimed == set(signature.names) - {"self", "cls"}
    return "right" if found is target and is_whole else "wrong"
