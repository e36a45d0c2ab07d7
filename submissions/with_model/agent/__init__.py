"""An agent fixes real issues with a system's tools, with its memory, or with neither."""
