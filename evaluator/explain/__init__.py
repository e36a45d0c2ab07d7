"""This package explains why queries failed, by class or one query in detail."""
