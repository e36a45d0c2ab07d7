"""This package works out who calls whom, by rules that every language shares."""
