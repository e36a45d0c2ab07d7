"""This module assembles the `evaluator` command."""

import gc
import os

import click

from evaluator.explain.commands import explain
from evaluator.scoring.commands import compare, export, score
from evaluator.vetting.commands import check, review, verify
from evaluator.with_model.commands import answers, judge, patches
from groundtruth.host.console import run_app

app = click.Group(
    help="Score predictions against the gold, compare and explain systems, and check submissions.",
    commands=[score, compare, export, explain, check, review, verify, judge, answers, patches],
)


def main() -> None:
    # Nothing here multiplies large matrices, and starting BLAS's threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and reading make many objects and no garbage, so collecting often only costs time.
    gc.set_threshold(500_000)
    try:
        run_app(app)
    finally:
        # Spares the last collection, at exit.
        gc.freeze()
