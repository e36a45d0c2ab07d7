"""These builders make the tasks that change the files between queries."""
