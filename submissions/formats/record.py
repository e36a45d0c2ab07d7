"""A run.json records how a run was made."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class Machine(BaseModel):
    """Latency and index time are comparable only between runs with equal machines."""

    os: str = Field(description="The operating system.")
    processor: str = Field(description="The processor's model.")
    cores: int = Field(description="The number of cores.")
    memory_gb: int = Field(description="The memory.")


class Isolation(BaseModel):
    sandbox: Literal["bubblewrap", "unshare", "none"] = Field(
        description="The sandbox that was used."
    )
    network_blocked: bool = Field(description="Whether the tool had no network.")
    gold_hidden: bool = Field(description="Whether the gold was out of the tool's reach.")


class RunLimits(BaseModel):
    query_seconds: float = Field(description="The time allowed for one query.")
    index_seconds: float = Field(description="The time allowed for one index.")
    reply_bytes: int = Field(description="The size allowed for one reply.")
    hits: int = Field(description="The number of hits that each query asked for.")


class Selection(BaseModel):
    """A selection holds the options that narrowed or repeated the run."""

    corpora: list[str] | None = Field(default=None, description="As given with --corpus.")
    limit: int | None = Field(default=None, description="As given with --limit.")
    shard: tuple[int, int] | None = Field(default=None, description="As given with --shard.")
    repeat: int = Field(default=1, description="As given with --repeat.")


class CorpusRun(BaseModel):
    outcome: Literal["ok", "failed", "empty", "timeout"] = Field(description="How the index ended.")
    reason: str | None = Field(default=None, description="Why the outcome is not ok.")
    index_seconds: float | None = Field(
        default=None, description="The time of the index steps, unless the index was warm."
    )
    warm: bool = Field(default=False, description="The index reused work from an earlier build.")
    ready_seconds: float | None = Field(
        default=None, description="The time from the end of indexing to the first answer."
    )
    index_bytes: int | None = Field(
        default=None, description="What the tool had written once ready."
    )
    peak_memory_bytes: int | None = Field(
        default=None, description="Summed RSS of its processes, sampled. It includes mapped files."
    )
    peak_allocated_bytes: int | None = Field(
        default=None,
        description="The peak of RSS without mapped files. Linux only.",
    )
    peak_mapped_bytes: int | None = Field(
        default=None, description="The peak of the mapped files in RSS. Linux only."
    )
    other_busy_cores: float | None = Field(
        default=None, description="The mean number of cores that other processes kept busy."
    )
    other_busy_cores_asking: float | None = Field(
        default=None, description="The same, over the queries alone."
    )
    schema_tokens: int | None = Field(default=None, description="Tokens of the tool list, for MCP.")
    restarts: int = Field(default=0, description="How often the tool was started again.")
    carried_from: str | None = Field(
        default=None, description="The DATASET@MAJOR whose run gave this corpus's answers, if any."
    )


class RunRecord(BaseModel):
    format: Literal[1] = Field(default=1, description="The version of this file's format.")
    name: str = Field(description="The system's name.")
    version: str = Field(description="The tool's version.")
    dataset: str = Field(description="DATASET@MAJOR.")
    queries_digest: str = Field(description="It must be that of the dataset.")
    system: dict[str, Any] = Field(description="The system.toml used, with --set applied.")
    setup_digest: str = Field(description="A digest of the settings and code that decide answers.")
    tool_digest: str | None = Field(
        default=None, description="A digest of what decides a reply, local builds included."
    )
    reader_digest: str | None = Field(
        default=None, description="A digest of the code that reads replies."
    )
    reread_from: list[str] = Field(
        default=[], description="The folders of earlier runs whose replies this one read again."
    )
    installed: dict[str, str] = Field(description="The versions that the pins resolved to.")
    plumbrank: str = Field(description="The version of plumbrank that made the run.")
    date: str = Field(description="When the run was made.")
    machine: Machine = Field(description="Times compare only between equal machines.")
    isolation: Isolation = Field(description="What the tool was kept from.")
    limits: RunLimits = Field(description="What the tool was allowed.")
    selection: Selection = Field(description="The options that narrowed or repeated the run.")
    corpora: dict[str, CorpusRun] = Field(
        default={}, description="The index and its cost, for each corpus."
    )
