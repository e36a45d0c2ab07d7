"""The builders of the tasks that look up one definition."""
