"""This package judges agents' patches, or imports SWE-bench's verdicts, and compares the arms."""
