"""The old address of `Need`."""

from groundtruth.languages.calls.resolutions import Need

__all__ = ["Need"]
