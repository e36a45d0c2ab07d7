"""A dataset's tables, manifest, digests and errata, and how they are read and written."""
