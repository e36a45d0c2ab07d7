"""The runner indexes each corpus with a system, asks the queries and times the answers."""
