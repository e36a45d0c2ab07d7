from groundtruth.builders.call_gold import ask_with_edges as ask_about
from groundtruth.builders.call_gold import call_targets as targets
from groundtruth.builders.call_gold import labelled

__all__ = ["ask_about", "labelled", "targets"]
