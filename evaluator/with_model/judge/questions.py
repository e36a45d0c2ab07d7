"""These are the four questions to the judge. Each gives None for an unreadable verdict."""

import hashlib
import json
import re
import tomllib
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from evaluator.with_model.judge.cases import Case
from evaluator.with_model.judge.passages import Passage
from evaluator.with_model.judge.verdicts import (
    CRITERIA,
    JudgedHit,
    JudgedQuery,
    JudgedReply,
    Rating,
)
from groundtruth.host.console import warn
from submissions.with_model.models.client import Model, Refused

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))
PROMPTS_DIGEST = hashlib.sha256(json.dumps(PROMPTS).encode()).hexdigest()[:12]

_MOST_CLAIMS = 5


@dataclass
class Judge:
    model: Model
    max_tokens: int
    """A model that reasons first spends these on that too."""
    cut_short: int = 0
    """This counts the verdicts that are unreadable because they reached `max_tokens`."""


def judge_case(judge: Judge, case: Case) -> JudgedQuery:
    """A reply that shows nothing is not put to the model: it scores 0."""
    shown = {
        name: answer.passages
        for name, answer in case.answers.items()
        if any(passage.text for passage in answer.passages)
    }
    claims = _claims(judge, case) if shown else None
    replies = {}
    for name, answer in case.answers.items():
        hits = [
            JudgedHit(place=p.place, relevant=_relevant(judge, case, p), gold=p.gold)
            for p in answer.passages
        ]
        supported = _supported(judge, claims, shown[name]) if name in shown else []
        judged = {"status": answer.status, "hits": hits, "supported": supported}
        replies[name] = JudgedReply.model_validate(judged)
    orders = [order for pair in combinations(shown, 2) for order in (pair, pair[::-1])]
    ratings = [
        Rating(shown=list(order), scores=_scores(judge, case, [shown[name] for name in order]))
        for order in orders or [(name,) for name in shown]
    ]
    return JudgedQuery(
        query_id=case.query_id,
        corpus=case.corpus,
        cluster=case.cluster,
        calibration=case.calibration,
        replies=replies,
        ratings=ratings,
    )


def _relevant(judge: Judge, case: Case, passage: Passage) -> bool | None:
    """Ask without the reference, so that the verdict is independent of the gold that checks it."""
    if not passage.text:
        return False
    material = {"Question": case.question, "Passage": passage.text}
    given = _ask(judge, "relevance", material, {"relevant": {"type": "boolean"}})
    return given["relevant"] if type(given.get("relevant")) is bool else None


def _claims(judge: Judge, case: Case) -> list[str] | None:
    material = {"Question": case.question, "Reference": _joined(case.reference)}
    claim = {"type": "string", "maxLength": 200}
    shape = {"type": "array", "items": claim, "minItems": 1, "maxItems": _MOST_CLAIMS}
    claims = _ask(judge, "claims", material, {"claims": shape}).get("claims")
    if claims and type(claims) is list and all(type(c) is str and c.strip() for c in claims):
        return [" ".join(claim.split()) for claim in claims[:_MOST_CLAIMS]]
    # A dry run has no claims, and must still count the calls that would check them.
    return [f"It answers {case.query_id}."] * _MOST_CLAIMS if judge.model.dry_run else None


def _supported(judge: Judge, claims: list[str] | None, context: list[Passage]) -> list[bool] | None:
    if claims is None:
        return None
    numbered = {f"claim_{number}": claim for number, claim in enumerate(claims, 1)}
    listed = "\n".join(f"{key}: {claim}" for key, claim in numbered.items())
    material = {"Claims": listed, "Context": _joined(context)}
    given = _ask(judge, "support", material, {key: {"type": "boolean"} for key in numbered})
    verdicts: list[Any] = [given.get(key) for key in numbered]
    return verdicts if all(type(verdict) is bool for verdict in verdicts) else None


def _scores(judge: Judge, case: Case, replies: list[list[Passage]]) -> list[list[int]] | None:
    numbered = {f"reply_{number}": _joined(reply) for number, reply in enumerate(replies, 1)}
    material = {"Question": case.question, "Reference": _joined(case.reference)} | numbered
    rubric = _object({name: {"type": "integer", "enum": [0, 1, 2, 3]} for name in CRITERIA})
    given = _ask(judge, "rubric", material, dict.fromkeys(numbered, rubric))
    if not all(type(given.get(key)) is dict for key in numbered):
        return None
    scores = [[given[key].get(name) for name in CRITERIA] for key in numbered]
    return scores if all(type(s) is int and 0 <= s <= 3 for row in scores for s in row) else None


def _ask(
    judge: Judge, prompt: str, material: dict[str, str], fields: dict[str, Any]
) -> dict[str, Any]:
    content = "\n\n".join(f"{title}:\n{_fenced(text)}" for title, text in material.items())
    messages = [
        {"role": "system", "content": PROMPTS[prompt]},
        {"role": "user", "content": content},
    ]
    try:
        reply = judge.model.ask(messages, max_tokens=judge.max_tokens, schema=_object(fields))
    except Refused as error:
        warn(f"a verdict is counted as unreadable. {error}")
        return {}
    if isinstance(given := reply.json(), dict):
        return given
    judge.cut_short += reply.truncated
    return {}


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields} | closed


def _joined(passages: list[Passage]) -> str:
    return "\n\n".join(passage.text for passage in passages if passage.text)


def _fenced(text: str) -> str:
    """Put text in a fence longer than any that it holds, so that it cannot close the fence."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
