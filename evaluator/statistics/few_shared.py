"""Two runs that leave out different queries may share too few for a paired test.

A script's score leaves out what a run failed before the edit. The queries that remain to a pair may
then agree, however far apart the two scores are. Such a pair is tested on the scores themselves.
"""

import numpy as np

from evaluator.matching.outcomes import Queries
from evaluator.measures.sample import Sample
from evaluator.statistics.intervals import Estimate, independent_difference, independent_p
from evaluator.statistics.significance import SMALLEST_P, PairedTest


def share_few(queries: Queries, a: Sample, b: Sample) -> bool:
    """Say whether under half are shared: of all queries, or of any class within a corpus."""
    shared = ~np.isnan(a.values + b.values)
    if a.classes is None or shared.all():
        return bool(shared.mean() < 0.5)
    groups = set(zip(queries.corpus, a.classes, strict=True))
    return any(
        shared[(queries.corpus == corpus) & (a.classes == name)].mean() < 0.5
        for corpus, name in groups
    )


def unpaired(test: PairedTest, a: Estimate, b: Estimate) -> PairedTest:
    """Test the same pair as two independent scores, unless either has no interval."""
    if None in (a.low, a.high, b.low, b.high):
        return test
    difference = independent_difference(b, a)
    p = max(independent_p(difference), SMALLEST_P)
    return PairedTest(test.a, test.b, difference, p, p)
