"""Judging agents' patches, here or with SWE-bench's harness, and comparing the arms."""
