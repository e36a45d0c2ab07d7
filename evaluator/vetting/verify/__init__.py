"""Whether a system, run again, gives what it stored. Unlike a check, this runs its code."""
