"""This package holds agent-swebench: the SWE-bench Verified instances that run on releases."""
