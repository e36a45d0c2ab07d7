"""Query text that quotes the authors of a corpus."""
