"""This package turns a pinned archive or a user's folder into a corpus, which is a set of files."""
