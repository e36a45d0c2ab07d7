"""How the gold of a sampled oracle differs from that of the whole, on Jinja and its tests.

usage: python -m tests.benchmarks.sampled_gold

Jinja is small enough to resolve whole, so the samples are shrunk to match. They are given the
answers of the whole run, so that only the choice of sites can make a difference.

With the builders of version 1, four samples changed none of 4,140 labels of callees, none of 1,134
of callers, and 30 of 1,791 of impact: 25 from wrong to neutral, and 5 from neutral to wrong.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from groundtruth.builders.structure.impact import reach
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.host.archives import unpack
from groundtruth.host.registries import REGISTRIES
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import CallGraph
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python import pyright, resolutions, sample

JINJA_SHA256 = "4a3aee7acbbe7303aede8e9648d13b8bf88a429282aa6122a993f0ac800cb369"
EDGES = {
    "callees": lambda graph, function: graph.callees[function],
    "callers": lambda graph, function: graph.callers[function],
    "impact": reach,
}


def compare(parsed):
    known = {}

    def declarations(parsed, sites):
        places = [(site.path, site.line, site.column) for site in sites]
        if not known:
            known.update(zip(places, pyright.declarations(parsed, sites), strict=True))
        return [known[place] for place in places]

    resolutions.declarations, pyright._WORTH_SHARING = declarations, sys.maxsize
    whole = CallGraph(parsed)
    sample.MOST_SITES, sample.SIZES = 0, {"callees": 150, "callers": 60, "impact": 30}
    pairs = Counter()
    for seed in range(4):
        sample.SeededRandom = lambda _, seed=seed: SeededRandom(str(seed))
        part = CallGraph(parsed)
        asked = sum(r.is_asked for r in part.resolutions.all if r.site.name)
        print(f"sample {seed}: {asked:,} of {len(known):,} sites")
        for need, edges in EDGES.items():
            for function in (d for d in parsed.definitions if part.resolutions.covers(d, need)):
                both = edges(whole, function), edges(part, function)
                for other in {*both[0], *both[1]}:
                    pairs[need, *(e[other].label if other in e else "wrong" for e in both)] += 1
    for (need, in_whole, in_part), count in sorted(pairs.items()):
        print(f"{need}: {count:,} are {in_whole} in the whole and {in_part} in the sample")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        archive = REGISTRIES["pypi"].download(
            "jinja2", "3.1.4", "jinja2-3.1.4.tar.gz", JINJA_SHA256
        )
        unpack(archive, Path(scratch, "archive"))
        compare(ParsedCorpus(folder_corpus(Path(scratch, "archive", "jinja2-3.1.4"))))
