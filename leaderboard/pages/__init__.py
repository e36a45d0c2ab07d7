"""These modules write the site's generated pages, and build them together with the manual."""
