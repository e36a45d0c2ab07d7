"""A trial, which `leaderboard try` starts, runs the whole pipeline on a user's own code."""
