"""Verdicts on agents' patches, from our scorer or from SWE-bench's, and the report of the arms."""
