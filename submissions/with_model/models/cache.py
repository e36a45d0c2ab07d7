"""A model's replies are cached under a hash of the request."""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from groundtruth.host.cache import cache_dir
from groundtruth.host.writing import write_whole
from submissions.with_model.models.reply import ModelReply, ToolCall


def cache_file(request: dict[str, Any]) -> Path:
    """Return where a request's reply is kept. Only a hash of the request reaches the disk."""
    # Keys are not sorted, because the order of a schema's properties is the order of the answer.
    digest = hashlib.sha256(json.dumps(request).encode()).hexdigest()
    folder = Path(os.environ.get("PLUMBRANK_REPLIES") or cache_dir() / "replies").expanduser()
    return folder / digest[:2] / f"{digest}.json"


def cached_reply(file: Path) -> ModelReply | None:
    """Return the kept reply. A damaged file is as good as none."""
    try:
        kept = json.loads(file.read_bytes())
        calls = tuple(ToolCall(**call) for call in kept["tool_calls"])
        return ModelReply(**kept | {"tool_calls": calls, "cached": True})
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def cache_reply(file: Path, reply: ModelReply) -> None:
    write_whole(file, json.dumps(asdict(reply)))
