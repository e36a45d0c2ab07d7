"""One request to a provider, through LiteLLM, tried again while the failure may pass."""

import json
import os
import random
import re
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import count
from time import monotonic, sleep, time
from typing import Any

from groundtruth.errors import InputError, needs_extra
from groundtruth.host.console import say
from groundtruth.host.tokens import count_tokens
from submissions.with_model.models.endpoint import Endpoint
from submissions.with_model.models.reply import ModelReply, ToolCall

_TRIES = 7
_LONGEST_WAIT = 600
_TIMEOUT = 600
_PASSING = {408, 409, 429}


class Refused(InputError):
    """This request cannot be answered, though others may: it is too long, or against a policy."""


@cache
def library() -> Any:
    """LiteLLM, kept from downloading its lists and from reading a .env file."""
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    with needs_extra("models"):
        import litellm
    litellm.suppress_debug_info = True
    return litellm


def input_tokens(request: dict[str, Any]) -> int:
    """An estimate: the count of cl100k_base, and four for the frame of each message."""
    parts = [request.get("tools"), request.get("response_format")]
    for message in request["messages"]:
        parts += [message.get("content"), message.get("tool_calls")]
    texts = (part if isinstance(part, str) else json.dumps(part) for part in parts if part)
    return sum(map(count_tokens, texts)) + 4 * len(request["messages"])


class Provider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._sampling = {"temperature": 0}

    def send(self, request: dict[str, Any]) -> ModelReply:
        litellm, key = library(), self._endpoint.key()
        for tries in count(1):
            started = monotonic()
            try:
                response = litellm.completion(
                    model=self._endpoint.model,
                    api_base=self._endpoint.base_url,
                    # Given none, the library would send the provider's key to this server.
                    api_key=key or "none",
                    timeout=_TIMEOUT,
                    max_retries=0,
                    **self._sampling,
                    **json.loads(json.dumps(request)),  # the library edits what it is given
                )
                return _reply(response, request, monotonic() - started, key)
            except InputError:
                raise
            except Exception as error:  # the library's errors have no base of their own
                self._recover(error, tries, key)
        raise AssertionError("unreachable")

    def _recover(self, error: Exception, tries: int, key: str | None) -> None:
        """Returns when another try is due, and raises when none is."""
        litellm, status = library(), getattr(error, "status_code", None) or 0
        said = " ".join(_without(key, str(error)).split())
        cause = f"{self._endpoint.model}: {''.join(filter(str.isprintable, said))[:400]}"
        too_long = re.search(r"exceeds? the (available )?context", said)
        if too_long or isinstance(
            error, litellm.ContextWindowExceededError | litellm.ContentPolicyViolationError
        ):
            raise Refused(cause) from None
        if status == 400 and self._sampling and "temperature" in said:
            say(f"{self._endpoint.model} takes no temperature of 0, so its own is used.")
            self._sampling = {}
            return
        if status in (401, 403):
            raise InputError(cause, f"Check {self._endpoint.key_variable}.") from None
        if status not in _PASSING and status < 500:
            raise InputError(cause, "Check --model and --base-url.") from None
        wait = _asked_wait(error, said)
        if wait is None:
            wait = 2 ** (tries - 1) * random.uniform(1, 1.25)
        if tries >= _TRIES or wait > _LONGEST_WAIT:
            remedy = "Check the server and your quota, then run the same command to resume."
            raise InputError(cause, remedy) from None
        say(f"{cause} Trying again in {wait:.0f} s.")
        sleep(wait)


def _without(key: str | None, text: str) -> str:
    # A short one is a placeholder such as "none" or "test", and an ordinary word of a reply.
    return text.replace(key, "[key]") if key and len(key) >= 12 else text


def _asked_wait(error: Exception, said: str) -> float | None:
    """The seconds that the server asked for: in Retry-After, or in the body as Gemini does."""
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
    asked = {name.lower(): value for name, value in headers.items()}.get("retry-after", "")
    if seconds := re.fullmatch(r"(\d+(?:\.\d+)?)", asked) or re.search(
        r"retryDelay\W+(\d+(?:\.\d+)?)s", said
    ):
        return float(seconds[1])
    try:
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time())
    except ValueError:
        return None


def _reply(response: Any, request: dict[str, Any], seconds: float, key: str | None) -> ModelReply:
    if not response.choices or response.choices[0].finish_reason == "content_filter":
        raise Refused(f"{response.model}: the provider withheld its reply.")
    choice, usage = response.choices[0], getattr(response, "usage", None)
    text = _without(key, choice.message.content or "")
    calls = tuple(
        ToolCall(call.id, call.function.name or "", _without(key, call.function.arguments))
        for call in choice.message.tool_calls or []
    )
    # Some servers report no usage, and a budget must hold with them too.
    written = text + "".join(call.arguments for call in calls)
    return ModelReply(
        text=text,
        tool_calls=calls,
        input_tokens=getattr(usage, "prompt_tokens", 0) or input_tokens(request),
        output_tokens=getattr(usage, "completion_tokens", 0) or count_tokens(written),
        seconds=round(seconds, 3),
        truncated=choice.finish_reason == "length",
        thinking_blocks=list(getattr(choice.message, "thinking_blocks", None) or []),
    )
