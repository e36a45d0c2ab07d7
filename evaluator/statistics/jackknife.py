"""The jackknife gives the standard error of a mean over corpora, by leaving out each cluster."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evaluator.matching.outcomes import Flags, Floats, Integers, Queries


@dataclass(frozen=True)
class Design:
    """A design lays out some of a dataset's queries by corpus and cluster."""

    members: Integers
    """The queries of a cluster are together, and so are the clusters of a corpus."""
    cluster_starts: Integers
    """These are indexes into `members`."""
    corpus_starts: Integers
    """These are indexes into the clusters."""

    @classmethod
    def of(cls, queries: Queries, chosen: Flags | None = None, *, pooled: bool = False) -> Design:
        """`pooled` gives each query one weight, as though all were of one corpus."""
        members = np.argsort(queries.cluster_number, kind="stable")
        if chosen is not None:
            members = members[chosen[members]]
        cluster_starts = _starts(queries.cluster_number[members])
        corpora = queries.corpus_number[members[cluster_starts]]
        return cls(members, cluster_starts, _starts(corpora * (not pooled)))

    def by_cluster(self, values: Floats) -> tuple[Floats, Floats]:
        """Give each cluster's sum and count, for each row of values. NaN is not counted."""
        values = values[:, self.members]
        known = ~np.isnan(values)
        sums, counts = np.where(known, values, 0.0), known.astype(np.float64)
        if len(self.cluster_starts) == len(self.members):
            return sums, counts
        return (
            np.add.reduceat(sums, self.cluster_starts, axis=1),
            np.add.reduceat(counts, self.cluster_starts, axis=1),
        )

    def by_corpus(self, of_clusters: Floats) -> Floats:
        return np.add.reduceat(of_clusters, self.corpus_starts, axis=1)

    def to_clusters(self, of_corpora: Floats) -> Floats:
        sizes = np.diff(self.corpus_starts, append=len(self.cluster_starts))
        return np.repeat(of_corpora, sizes, axis=1)


@dataclass(frozen=True)
class Spread:
    """Each of these arrays has one entry for each row of values."""

    mean: Floats
    error: Floats
    """The error is exactly 0 where leaving out a cluster changes nothing."""
    freedom: Floats
    """These are Satterthwaite's degrees of freedom."""
    size: Floats
    """So many independent queries would give as precise a mean. A single cluster gives 1."""
    nonzero_clusters: Floats


def jackknife(design: Design, values: Floats) -> Spread:
    """`values` has a row for each thing to estimate, and a column for each query of the dataset."""
    sums, counts = design.by_cluster(values)
    corpus_sums, corpus_counts = design.by_corpus(sums), design.by_corpus(counts)
    clusters = design.by_corpus((counts > 0).astype(np.float64))
    corpora = (clusters > 0).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        corpus_means = corpus_sums / corpus_counts
        mean = np.nansum(corpus_means, axis=1) / corpora

        # How far a corpus's mean moves when one cluster is left out.
        others = design.to_clusters(corpus_counts) - counts
        moves = np.where(others > 0, (counts * design.to_clusters(corpus_means) - sums) / others, 0)
        variances = design.by_corpus(moves**2) * (clusters - 1) / clusters
        # A corpus of one cluster shows no variance, so its distance from the others stands in.
        variances = np.where(clusters == 1, (corpus_means - mean[:, None]) ** 2, variances)

        variance = np.nansum(variances, axis=1)
        error = np.sqrt(variance) / corpora
        # A few large clusters tell less than their number suggests.
        as_if_equal = corpus_counts**2 / design.by_corpus(counts**2)
        freedom = variance**2 / np.nansum(variances**2 / np.maximum(as_if_equal - 1, 1), axis=1)
        size = corpora**2 / np.where(clusters > 0, 1 / corpus_counts, 0).sum(axis=1)
    return Spread(
        mean,
        np.where(error > 1e-12 * np.maximum(np.abs(mean), 1), error, 0.0),
        freedom,
        np.where(clusters.sum(axis=1) == 1, 1.0, size),
        (np.abs(sums) > 1e-12).sum(axis=1).astype(np.float64),
    )


def _starts(groups: Integers) -> Integers:
    return np.flatnonzero(np.diff(groups, prepend=-1))
