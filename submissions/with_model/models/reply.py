"""A model's reply has the same shape whichever provider served it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Message = dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, which may not parse


@dataclass(frozen=True)
class ModelReply:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    truncated: bool = False
    # Signed reasoning, which a provider wants back unchanged in the next turn.
    thinking_blocks: list[Any] = field(default_factory=list)
    cached: bool = False

    def message(self) -> Message:
        """Return the reply as the next message of its conversation."""
        message: Message = {"role": "assistant", "content": self.text}
        if self.tool_calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in self.tool_calls
            ]
        if self.thinking_blocks:
            message["thinking_blocks"] = self.thinking_blocks
        return message

    def json(self) -> Any:
        """Parse the text as JSON, with or without a code fence. Return None if it is not JSON."""
        text = self.text.strip()
        if fenced := re.fullmatch(r"```(?:json)?(.*)```", text, re.DOTALL):
            text = fenced[1]
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return None
