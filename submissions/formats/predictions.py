"""A predictions file has one line for each query, with the best hit first."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from submissions.formats.system import Hit

MAX_HITS = 1000

Status = Literal["ok", "unsupported", "error", "timeout"]
Line = Annotated[int, Field(ge=1)]


class PredictedHit(BaseModel):
    """A hit is a `path` with any of `start_line`, `end_line` and `symbol`, or a `symbol_id`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    path: str | None = Field(None, description="Relative to the corpus root.")
    start_line: Line | None = Field(None, description="1-based.")
    end_line: Line | None = Field(None, description="1-based and inclusive.")
    symbol: str | None = Field(None, description="`name`, `Class.name` or `Class::name`.")
    symbol_id: str | None = Field(None, description="`path::Qual.name`.")
    score: float | None = Field(None, description="Kept, but never reorders the hits.")


class Prediction(BaseModel):
    """A prediction is a system's answer to one query."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    query_id: str = Field(description="The id of the query, as the dataset gives it.")
    hits: list[PredictedHit] | None = Field(
        None, max_length=MAX_HITS, description="Best first. Required when the status is ok."
    )
    status: Status = Field("ok", description="Any status but ok scores 0.")
    message: str | None = Field(None, description="Why the status is not ok.")
    tokens: int | None = Field(
        None, ge=0, description="The cl100k_base count of all the text that the tool returned."
    )
    latency_ms: float | None = Field(None, ge=0, description="The time that the query took.")
    observed: Any = Field(None, description="What the runner saw in a script task.")
    meta: Any = Field(None, description="Free for the submitter.")


def predicted_hit(hit: Hit) -> dict[str, Any]:
    keys = ("path", "start_line", "end_line", "symbol", "score")
    return {key: value for key in keys if (value := getattr(hit, key)) is not None}
