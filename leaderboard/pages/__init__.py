"""The site's generated pages, and building them with the manual."""
