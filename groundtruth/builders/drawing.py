from groundtruth.builders.labels import answers
from groundtruth.builders.selection import sample_evenly as draw
from groundtruth.builders.selection import targets

__all__ = ["answers", "draw", "targets"]
