"""The builders of the tasks that change the files between queries."""
