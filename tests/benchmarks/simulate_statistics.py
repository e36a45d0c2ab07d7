"""How often intervals cover the truth, and equal systems are called different, on clustered data.

Run it from the root of the checkout: python -m tests.benchmarks.simulate_statistics
"""

import numpy as np

import groundtruth
from evaluator.matching.outcomes import Queries
from evaluator.measures.sample import Sample
from evaluator.statistics.intervals import estimate
from evaluator.statistics.jackknife import Design
from evaluator.statistics.significance import corrected, paired_tests

TRIALS = 10_000
CORRELATION = 0.2
"""Between two queries of one cluster."""


def real_layout() -> Queries:
    """The corpora, strata and very unequal clusters of symbol-python."""
    rows = groundtruth.load("symbol-python@1.0").queries.to_pylist()
    ids, corpus, stratum = (
        np.array([row[key] for row in rows], object) for key in ("query_id", "corpus", "stratum")
    )
    clusters = [f"{row['corpus']} {row['cluster']}" for row in rows]
    numbers = (np.unique(names, return_inverse=True)[1] for names in (corpus, clusters))
    return Queries(ids, corpus, stratum, *numbers)


def cluster_rates(random, queries: Queries, rate: float) -> np.ndarray:
    """Each query's chance of success: that of its cluster, whose mean is `rate`."""
    weight = 1 / CORRELATION - 1
    rates = random.beta(rate * weight, (1 - rate) * weight, queries.cluster_number.max() + 1)
    return rates[queries.cluster_number]


def system(random, chances: np.ndarray) -> Sample:
    return Sample((random.random(len(chances)) < chances).astype(float), is_share=True)


def coverage(queries: Queries, design: Design, rate: float, trials: int) -> float:
    random = np.random.default_rng(0)
    covered = 0
    for _ in range(trials // 500):
        samples = [system(random, cluster_rates(random, queries, rate)) for _ in range(500)]
        covered += sum(found.low <= rate <= found.high for found in estimate(design, samples))
    return covered / trials


def false_alarms(queries: Queries, design: Design, rate: float, trials: int, systems=2) -> float:
    """Equal systems share half of what makes a cluster hard. Any pair called different counts."""
    random = np.random.default_rng(1)
    alarms = 0
    for _ in range(trials):
        shared = cluster_rates(random, queries, rate)
        samples = {
            str(name): system(random, (shared + cluster_rates(random, queries, rate)) / 2)
            for name in range(systems)
        }
        alarms += any(verdict.real for verdict in corrected(paired_tests(design, samples)))
    return alarms / trials


def main():
    queries = real_layout()
    designs = {
        "all corpora": Design.of(queries),
        "`qualified` stratum": Design.of(queries, queries.stratum == "qualified", pooled=True),
        "httpx alone": Design.of(queries, queries.corpus == "httpx"),
    }
    print(
        "| Queries | Clusters | True score | Interval covers | 2 equal systems differ | Any of 5 |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, design in designs.items():
        for rate in (0.5, 0.8, 0.95):
            shares = [
                coverage(queries, design, rate, TRIALS),
                false_alarms(queries, design, rate, TRIALS),
                false_alarms(queries, design, rate, TRIALS, systems=5),
            ]
            cells = [name, len(design.cluster_starts), rate, *(f"{share:.1%}" for share in shares)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
