"""This package has a model judge search runs, and calibrates the model against the gold."""
