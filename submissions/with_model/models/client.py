"""A Model is a language model to ask, with a cache, a budget and a dry run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from groundtruth.errors import InputError
from groundtruth.host.console import say
from submissions.with_model.models.cache import cache_file, cache_reply, cached_reply
from submissions.with_model.models.endpoint import endpoint_of
from submissions.with_model.models.provider import Provider, Refused, input_tokens
from submissions.with_model.models.reply import Message, ModelReply
from submissions.with_model.models.temperature import Temperature, usual_temperature

__all__ = ["BudgetSpent", "Model", "ModelReply", "Refused"]


class BudgetSpent(InputError):
    """The next call could pass the budget, so it was not made."""


@dataclass
class Usage:
    """Usage counts calls to a model and their tokens."""

    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, input_tokens: int, output_tokens: int) -> None:
        self.calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens


class Model:
    """Used in a `with`, a model says at the end what it spent, however the run ended."""

    def __init__(
        self,
        name: str,
        base_url: str | None = None,
        budget: int | None = None,
        dry_run: bool = False,
        temperature: Temperature | None = None,
    ) -> None:
        self.name, self.budget, self.dry_run = name, budget, dry_run
        self.temperature: Temperature = (
            usual_temperature(name) if temperature is None else temperature
        )
        self.usage = Usage()
        """What was spent, or in a dry run would be. Replies from the cache cost nothing."""
        self._endpoint = endpoint_of(name, base_url)
        self._provider = Provider(self._endpoint, self.temperature, temperature is not None)
        self._estimated: set[Path] = set()

    def ask(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int = 512,
        tools: Sequence[dict[str, Any]] | None = None,
        schema: dict[str, Any] | None = None,
        sample: str = "",
    ) -> ModelReply:
        """Return the reply to a conversation. Messages and tools are in OpenAI's form.

        `schema` asks for JSON of that shape; check the reply all the same. Another `sample` gets
        another reply to the same request. In a dry run, a reply that is not cached is empty.
        """
        request: dict[str, Any] = {"messages": list(messages), "max_tokens": max_tokens}
        if tools:
            request["tools"] = list(tools)
        if schema:
            shape = {"name": "reply", "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        # A key without a temperature means 0, as it does in the caches that users already have.
        sampling = {"temperature": self.temperature} if self.temperature else {}
        file = cache_file(vars(self._endpoint) | request | {"sample": sample} | sampling)
        if reply := cached_reply(file):
            self.usage.cached += 1
            return reply
        if self.dry_run:
            if file not in self._estimated:
                self._estimated.add(file)
                self.usage.add(input_tokens(request), max_tokens)
            return ModelReply()
        self._check_budget(request)
        reply = self._provider.send(request)
        self.usage.add(reply.input_tokens, reply.output_tokens)
        cache_reply(file, reply)
        return reply

    def _check_budget(self, request: dict[str, Any]) -> None:
        if self.budget is None:
            return
        spent = self.usage.input_tokens + self.usage.output_tokens
        needed = input_tokens(request) + request["max_tokens"]
        if spent + needed > self.budget:
            raise BudgetSpent(
                f"Stopped at {spent:,} of --budget {self.budget:,} tokens: the next call could "
                f"take {needed:,}. Run it again to go on: the replies so far are kept."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        usage = self.usage
        calls = f"{usage.calls:,} call{'s' * (usage.calls != 1)}"
        cached = f"{usage.cached:,} more came from the cache." if usage.cached else ""
        if self.dry_run and not failure:
            say(
                f"Dry run: {calls} to {self.name}, about {usage.input_tokens:,} tokens in and at "
                f"most {usage.output_tokens:,} out. {cached}".strip()
            )
        elif not self.dry_run and (usage.calls or usage.cached):
            say(
                f"{calls} to {self.name}, {usage.input_tokens:,} tokens in and "
                f"{usage.output_tokens:,} out. {cached}".strip()
            )
