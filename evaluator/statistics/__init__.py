"""This package estimates intervals and tests differences, for queries that come in clusters."""
