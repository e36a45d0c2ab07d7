"""These builders make the tasks that ask how definitions relate."""
