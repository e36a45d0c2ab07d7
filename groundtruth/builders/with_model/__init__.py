"""The builders of the tasks that a language model answers."""
