"""A dataset as its users read it, with the parts that are fetched or built on first use."""
