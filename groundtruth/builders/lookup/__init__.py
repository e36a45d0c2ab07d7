"""These builders make the tasks that look up one definition."""
