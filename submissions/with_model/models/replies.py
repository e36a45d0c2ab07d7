"""The cache of replies, keyed by the content of the request."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from groundtruth.host.cache import cache_dir
from groundtruth.host.writing import write_whole
from submissions.with_model.models.reply import ModelReply, ToolCall


def entry_for(request: dict[str, Any]) -> Path:
    """Where a request's reply is kept. Of the request itself, only this hash reaches the disk."""
    # Keys are not sorted, because the order of a schema's properties is the order of the answer.
    digest = hashlib.sha256(json.dumps(request).encode()).hexdigest()
    folder = Path(os.environ.get("PLUMBRANK_REPLIES") or cache_dir() / "replies").expanduser()
    return folder / digest[:2] / f"{digest}.json"


def recall(entry: Path) -> ModelReply | None:
    """The kept reply. A damaged entry is as good as none."""
    try:
        kept = json.loads(entry.read_bytes())
        calls = tuple(ToolCall(**call) for call in kept["tool_calls"])
        return ModelReply(**kept | {"tool_calls": calls, "cached": True})
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def keep(entry: Path, reply: ModelReply) -> None:
    write_whole(entry, json.dumps(asdict(reply)))
