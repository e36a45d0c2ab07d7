"""The builders of the tasks that ask in plain language."""
