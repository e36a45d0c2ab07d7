"""Finding, installing, starting and storing a system."""
