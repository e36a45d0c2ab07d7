"""The builders of the tasks that ask how definitions relate."""
