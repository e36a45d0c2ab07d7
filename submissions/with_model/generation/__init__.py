"""A model answers a dataset with each system's context, and with none."""
