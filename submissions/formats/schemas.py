"""The JSON Schemas of a submission's three files are generated from their models."""

from typing import Any

from submissions.formats.config import SystemConfig
from submissions.formats.predictions import Prediction
from submissions.formats.record import RunRecord


def json_schemas() -> dict[str, dict[str, Any]]:
    models = {"prediction": Prediction, "run": RunRecord, "system": SystemConfig}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {name: dialect | model.model_json_schema() for name, model in models.items()}
