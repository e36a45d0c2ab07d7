"""This package turns stored predictions into a static site, by the `leaderboard` command."""

__all__: list[str] = []
