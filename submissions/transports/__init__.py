"""A transport starts a tool, carries one call to it at a time, and stops it."""
