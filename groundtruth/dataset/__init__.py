"""This package defines a dataset's files, its row of datasets.toml and its errata."""
