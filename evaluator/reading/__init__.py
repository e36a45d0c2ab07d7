"""This package reads files of predictions, and reports each problem with its line."""
