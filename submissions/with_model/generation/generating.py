"""`submissions generate` has a model answer with no context, then with each system's."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from groundtruth.errors import InputError
from groundtruth.host.console import progress, warn
from groundtruth.host.tokens import count_tokens
from groundtruth.loading import Dataset
from submissions.formats.record import Selection
from submissions.registry.folder import SystemFolder
from submissions.runner import plan
from submissions.with_model.generation import arms, prompts
from submissions.with_model.generation.arms import CONTROL, ArmRecord, ModelAnswer, Settings
from submissions.with_model.generation.contexts import Context, contexts_of
from submissions.with_model.models.client import Model, Refused
from submissions.with_model.models.temperature import Temperature

_CONTEXTS = ".contexts"
"""The systems' runs. Hidden, since their traces quote the corpus and are never committed."""
# A reply in JSON spells a line break as \n, whose letter is no part of the next name.
_NAME = re.compile(r"\\[nrt]|([^\W\d]\w*)")


def settings_of(
    dataset: Dataset,
    model: str,
    max_tokens: int,
    context_tokens: int,
    own_queries: bool,
    temperature: Temperature = 0,
) -> Settings:
    if dataset.task.name not in prompts.INSTRUCTIONS:
        raise InputError(
            f"{dataset.id}: is not answered by a model. Give grounding-python or codegen-python, "
            "or use: submissions run"
        )
    return Settings(
        dataset=dataset.major_id,
        queries_digest=dataset.manifest.queries_digest,
        model=model,
        prompts_digest=prompts.prompts_digest(dataset.task.name),
        max_tokens=max_tokens,
        context_tokens=context_tokens,
        own_queries=own_queries,
        temperature=temperature,
    )


def generate(
    dataset: Dataset,
    systems: Sequence[SystemFolder],
    model: Model,
    settings: Settings,
    selection: Selection,
    out: Path,
) -> None:
    """Write an arm for the control and for each system, adding to those that `out` holds."""
    _check_systems(systems, dataset)
    plan.corpora_of([dataset], selection)
    earlier = _earlier_answers(out, settings, systems)
    texts = {query["query_id"]: query["text"] for query in plan.queries_of(dataset, selection)}
    searches: dict[str, str] = {}
    for system in [None, *systems]:
        name = system.name if system else CONTROL
        if system and settings.own_queries and not searches:
            searches = _searches(model, texts, settings)
        if system is None:
            contexts = dict.fromkeys(texts, Context())
        elif model.dry_run:
            contexts = dict.fromkeys(texts, Context(name + " x" * settings.context_tokens, "ok"))
        else:
            room, runs = settings.context_tokens, out / _CONTEXTS / name
            contexts = contexts_of(system, dataset, selection, searches, room, runs)
            if not any(contexts[query_id].status == "ok" for query_id in texts):
                raise InputError(
                    f"{name}: answered no search, so it has no context to give. Mend what is "
                    f"reported above, delete {runs}, and run this again."
                )
        answers = earlier.get(name, {})
        try:
            with progress(f"{model.name}: answering with {name}", len(texts)) as advance:
                for query_id, text in texts.items():
                    context, before = contexts[query_id], answers.get(query_id)
                    # A search that failed last time may have worked now.
                    if before is None or before.search_status != context.status:
                        answer = _answer(model, settings, dataset, query_id, text, context)
                        answer.search = searches.get(query_id)
                        answers[query_id] = answer
                    advance()
        finally:
            if answers and not model.dry_run:
                arms.write_arm(out, name, _record(settings, system), answers.values())
        if cut_short := sum(answer.truncated for answer in answers.values()):
            warn(f"{name}: {cut_short} replies were cut at --max-tokens {settings.max_tokens}.")


def _check_systems(systems: Sequence[SystemFolder], dataset: Dataset) -> None:
    names = [CONTROL, *(system.name for system in systems)]
    for system in systems:
        if names.count(system.name) > 1:
            raise InputError(f"{system.name}: two arms would have this name. Give each its own.")
        if not plan.can_answer(system.config, dataset):
            raise InputError(f"{system.name}: has no search of Python code. Leave it out.")


def _earlier_answers(
    out: Path, settings: Settings, systems: Sequence[SystemFolder]
) -> dict[str, dict[str, ModelAnswer]]:
    setups = {system.name: system.setup_digest() for system in systems}
    earlier = arms.arms_in(out)
    for arm in earlier:
        if differences := settings.differences(arm.record.settings):
            raise InputError(
                f"{out}: holds answers made with another {differences}, which could not be "
                "compared with these. Use another --out."
            )
        if setups.get(arm.name, arm.record.setup_digest) != arm.record.setup_digest:
            raise InputError(
                f"{arm.file}: was made with another setup of {arm.name}. Use another --out."
            )
    return {arm.name: arm.answers for arm in earlier}


def _searches(model: Model, texts: dict[str, str], settings: Settings) -> dict[str, str]:
    """Have the model write its searches, once for all systems. The task's text is the default."""
    searches = dict(texts)
    with progress(f"{model.name}: writing its queries", len(texts)) as advance:
        for query_id, text in texts.items():
            with suppress(Refused):
                reply = model.ask(prompts.search_prompt(text), max_tokens=settings.max_tokens)
                searches[query_id] = prompts.search_in(reply.text) or text
            advance()
    return {query_id: own for query_id, own in searches.items() if own != texts[query_id]}


def _answer(
    model: Model, settings: Settings, dataset: Dataset, query_id: str, text: str, context: Context
) -> ModelAnswer:
    task = dataset.task.name
    answer = ModelAnswer(query_id=query_id, text=None, search_status=context.status)
    answer.context_tokens = count_tokens(context.text) if context.text else 0
    if task == "codegen":
        answer.context_names = sorted(set(_NAME.findall(context.text)) - {""})
    try:
        prompt = prompts.answer_prompt(task, text, context.text)
        reply = model.ask(prompt, max_tokens=settings.max_tokens)
    except Refused as refusal:
        warn(f"{query_id}: {refusal}")
        return answer
    answer.text, answer.truncated = reply.text.encode(errors="replace").decode(), reply.truncated
    answer.input_tokens, answer.output_tokens = reply.input_tokens, reply.output_tokens
    return answer


def _record(settings: Settings, system: SystemFolder | None) -> ArmRecord:
    return ArmRecord(
        settings=settings,
        version=system.config.version if system else None,
        setup_digest=system.setup_digest() if system else None,
        plumbrank=version("plumbrank"),
        date=datetime.now(UTC).date().isoformat(),
    )
