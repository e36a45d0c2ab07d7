"""This package finds the text of queries that quote the authors of a corpus."""
