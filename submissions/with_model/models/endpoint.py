"""An endpoint says who serves a model, at which address, and with which key."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from groundtruth.errors import InputError

_PROVIDER_KEYS = {
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openai": "OPENAI_API_KEY",
}
_SERVER_KEY = "PLUMBRANK_API_KEY"


@dataclass(frozen=True)
class Endpoint:
    model: str  # PROVIDER/NAME
    base_url: str | None

    @property
    def key_variable(self) -> str:
        """A provider's key is never sent to an address that the user typed."""
        return _SERVER_KEY if self.base_url else _PROVIDER_KEYS[self.model.partition("/")[0]]

    def key(self) -> str | None:
        key = os.environ.get(self.key_variable, "").strip()
        if not key and not self.base_url:
            raise InputError(f"{self.model}: needs a key. Set {self.key_variable}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(
                f"{self.key_variable}: holds a character that no key has. Set it anew."
            )
        return key or None


def endpoint_of(name: str, base_url: str | None) -> Endpoint:
    provider, _, rest = name.partition("/")
    known = provider in _PROVIDER_KEYS
    if not (rest if known else name.strip() and base_url):
        raise InputError(
            f"--model {name}: names no provider's model. Write anthropic/NAME, openai/NAME or "
            "gemini/NAME, or give an OpenAI-compatible server with --base-url."
        )
    address = None if base_url is None else _address(base_url)
    return Endpoint(name if known else f"openai/{name}", address)


def _address(url: str) -> str:
    # No message repeats the address, which may hold a key.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, usable = None, False
    if not (parts and usable):
        raise InputError("--base-url: is not an address. Write it like http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError(
            f"--base-url: holds a password or a query. Remove it, and put the key in {_SERVER_KEY}."
        )
    return url.rstrip("/")
