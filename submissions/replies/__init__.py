"""These modules find the places that a tool's reply names, whether it is JSON or prose."""
