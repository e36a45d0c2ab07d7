"""The figures that the site shows."""
