"""These modules find, check, install, scaffold and store a system."""
