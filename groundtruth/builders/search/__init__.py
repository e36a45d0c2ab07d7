"""These builders make the tasks that ask in plain language."""
