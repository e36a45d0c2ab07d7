"""A run.json records how a run was made."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class Machine(BaseModel):
    """Latency and index time are comparable only between runs with equal machines."""

    os: str
    processor: str
    cores: int
    memory_gb: int


class Isolation(BaseModel):
    sandbox: Literal["bubblewrap", "unshare", "none"]
    network_blocked: bool
    gold_hidden: bool


class RunLimits(BaseModel):
    query_seconds: float
    index_seconds: float
    reply_bytes: int
    hits: int


class Selection(BaseModel):
    """A selection holds the options that narrowed or repeated the run."""

    corpora: list[str] | None = None
    limit: int | None = None
    shard: tuple[int, int] | None = None
    repeat: int = 1


class CorpusRun(BaseModel):
    outcome: Literal["ok", "failed", "empty", "timeout"] = Field(description="Of the index.")
    reason: str | None = None
    index_seconds: float | None = Field(
        default=None, description="The index steps of system.toml, for a cold build only."
    )
    warm: bool = Field(default=False, description="The index reused work from an earlier build.")
    ready_seconds: float | None = Field(default=None, description="From then to the first answer.")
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
    restarts: int = 0


class RunRecord(BaseModel):
    format: Literal[1] = 1
    name: str = Field(description="Of the system.")
    version: str = Field(description="Of the tool.")
    dataset: str = Field(description="DATASET@MAJOR.")
    queries_digest: str
    system: dict[str, Any] = Field(description="The system.toml used, with --set applied.")
    setup_digest: str = Field(description="Of what decides the answers: settings and code.")
    tool_digest: str | None = Field(
        default=None, description="Of what decides the reply to a call, local builds included."
    )
    reader_digest: str | None = Field(default=None, description="Of plumbrank's reading code.")
    reread_from: list[str] = Field(
        default=[], description="The folders of earlier runs whose replies this one read again."
    )
    installed: dict[str, str] = Field(description="The versions that the pins resolved to.")
    plumbrank: str
    date: str
    machine: Machine
    isolation: Isolation
    limits: RunLimits
    selection: Selection
    corpora: dict[str, CorpusRun] = {}
