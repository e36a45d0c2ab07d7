"""This module chooses the temperature at which a model is asked."""

import re
from typing import Literal

Temperature = float | Literal["own"]
"""With "own", none is sent, and the server uses the model's default."""

# The makers of these warn that at a temperature of 0 they repeat themselves or reason worse.
_WARNED_AGAINST = re.compile(
    r"gemini-([3-9]|[1-9]\d|(pro|flash|flash-lite)-latest)|qwen-?3|qwq|deepseek-r1", re.IGNORECASE
)


def usual_temperature(model: str) -> Temperature:
    return "own" if _WARNED_AGAINST.search(model) else 0
