"""This package deals with the machine: its files, cache, downloads, programs and terminal."""
