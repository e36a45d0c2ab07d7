"""This package matches the hits of a run to the gold, in DuckDB."""
