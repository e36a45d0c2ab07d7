"""Time the call graph of pinned corpora, and measure the memory of all its processes together.

Usage: python tests/benchmarks/time_call_graph.py django
Delete the cache's `pyright` folder first, or the stored answers are used.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from groundtruth.corpora.pins import pinned_corpus
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import ParsedCorpus


def memory():
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def measure(name):
    corpus = pinned_corpus(name)
    start, cpu, peak = time.perf_counter(), sum(os.times()[:4]), 0
    with ThreadPoolExecutor(1) as pool:
        figures = pool.submit(lambda: call_graph(ParsedCorpus(corpus)).figures())
        while wait([figures], timeout=0.25).not_done:
            peak = max(peak, memory())
    return {
        "corpus": name,
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(sum(os.times()[:4]) - cpu, 1),
        "peak_mb": peak // 10**6,
        **figures.result(),
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps(measure(name)), flush=True)
