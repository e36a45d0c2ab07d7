"""The machine: the cache, downloads, sandboxes, other programs, files and the terminal."""
