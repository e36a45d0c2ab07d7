"""This module sends one request through LiteLLM, and retries a failure that may pass."""

import json
import os
import re
from functools import cache
from time import monotonic
from typing import Any

from groundtruth.errors import InputError, needs_extra
from groundtruth.host.console import say
from groundtruth.host.retry import TemporaryError, retry_after_seconds, with_retries
from groundtruth.host.tokens import count_tokens
from submissions.with_model.models.endpoint import Endpoint
from submissions.with_model.models.reply import ModelReply, ToolCall
from submissions.with_model.models.temperature import Temperature

_TIMEOUT = 600
_TEMPORARY = {408, 409, 429}


class Refused(InputError):
    """This request cannot be answered, though others may: it is too long, or against a policy."""


@cache
def library() -> Any:
    """Import LiteLLM, and keep it from downloading its lists and from reading a .env file."""
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    with needs_extra("models"):
        import litellm
    litellm.suppress_debug_info = True
    return litellm


def input_tokens(request: dict[str, Any]) -> int:
    """Estimate a request's tokens: the count of cl100k_base, and four more for each message."""
    parts = [request.get("tools"), request.get("response_format")]
    for message in request["messages"]:
        parts += [message.get("content"), message.get("tool_calls")]
    texts = (part if isinstance(part, str) else json.dumps(part) for part in parts if part)
    return sum(map(count_tokens, texts)) + 4 * len(request["messages"])


class Provider:
    def __init__(self, endpoint: Endpoint, temperature: Temperature, is_chosen: bool) -> None:
        """A temperature that the user did not choose is dropped if the model refuses it."""
        self._endpoint, self._is_chosen = endpoint, is_chosen
        self._sampling = {} if temperature == "own" else {"temperature": temperature}

    def send(self, request: dict[str, Any]) -> ModelReply:
        send = with_retries(
            self._send_once,
            tries=7,
            longest_wait=600,
            jitter=0.25,
            on_wait=lambda error, seconds: say(f"{error} Trying again in {seconds:.0f} s."),
        )
        try:
            return send(request)
        except TemporaryError as error:
            remedy = "Check the server and your quota, then run the same command to resume."
            raise InputError(str(error), remedy) from None

    def _send_once(self, request: dict[str, Any]) -> ModelReply:
        litellm, key, started = library(), self._endpoint.key(), monotonic()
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
            if self._sampling and _status(error) == 400 and "temperature" in str(error):
                if self._is_chosen:
                    raise InputError(
                        f"--temperature: {self._endpoint.model} refuses it. Give another, or own."
                    ) from None
                say(f"{self._endpoint.model} takes no temperature of 0, so its own is used.")
                self._sampling = {}
                return self._send_once(request)
            raise self._explained(error, key) from None

    def _explained(self, error: Exception, key: str | None) -> Exception:
        """Turn the library's error into ours, which says whether another try could help."""
        litellm, status = library(), _status(error)
        said = " ".join(_without(key, str(error)).split())
        cause = f"{self._endpoint.model}: {''.join(filter(str.isprintable, said))[:400]}"
        too_long = re.search(r"exceeds? the (available )?context", said)
        if too_long or isinstance(
            error, litellm.ContextWindowExceededError | litellm.ContentPolicyViolationError
        ):
            return Refused(cause)
        if status in (401, 403):
            return InputError(cause, f"Check {self._endpoint.key_variable}.")
        if status not in _TEMPORARY and status < 500:
            return InputError(cause, "Check --model and --base-url.")
        return TemporaryError(cause, _asked_wait(error, said))


def _status(error: Exception) -> int:
    return getattr(error, "status_code", None) or 0


def _without(key: str | None, text: str) -> str:
    # A short one is a placeholder such as "none" or "test", and an ordinary word of a reply.
    return text.replace(key, "[key]") if key and len(key) >= 12 else text


def _asked_wait(error: Exception, said: str) -> float | None:
    """Return the seconds that the server asked for, in Retry-After or in Gemini's body."""
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
    header = {name.lower(): value for name, value in headers.items()}.get("retry-after")
    in_body = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", said)
    return retry_after_seconds(header or (in_body[1] if in_body else None))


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
