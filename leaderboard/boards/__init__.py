"""These modules compute the figures that the site shows."""
