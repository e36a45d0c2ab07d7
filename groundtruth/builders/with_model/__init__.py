"""These builders make the tasks that a language model answers."""
