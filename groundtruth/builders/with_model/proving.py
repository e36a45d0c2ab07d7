"""Choosing a corpus's codegen tasks, by running its tests with each candidate empty and whole."""

import platform
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from groundtruth.builders.with_model.bench import Bench, open_bench
from groundtruth.builders.with_model.codegen import QUOTAS, candidates
from groundtruth.builders.with_model.proofs import Proofs, proofs_file
from groundtruth.corpora.bodies import STUB
from groundtruth.corpora.corpus import pinned_corpus
from groundtruth.errors import InputError, suggest
from groundtruth.host.confined import require
from groundtruth.host.console import progress
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.suites import suite_of


def record_proofs(name: str) -> Path:
    """Try candidates in a seeded order until each tier is full, and replace the stored proofs."""
    if name not in QUOTAS:
        raise InputError(f"{name}: is no corpus of the codegen task. {suggest(name, QUOTAS)}")
    require(allow_unconfined=False)
    corpus = pinned_corpus(name)
    tiers = candidates(ParsedCorpus(corpus))
    places = {target: f"{target.path}:{target.start_line}" for target in tiers}
    proofs = Proofs(corpus.digest, platform.python_version(), {}, {})
    wanted = Counter(QUOTAS[name])
    with open_bench(name) as bench, progress(f"Proving tasks of {name}", len(tiers)) as advance:
        suite = bench.parsed(suite_of(name)["arguments"], list(places.values()))
        sound = {test: ran for test, ran in suite.items() if ran["passed"] and not ran["failed"]}
        if not sound:
            raise InputError(f"{name}: none of its tests passed. See why: groundtruth trace {name}")
        for target in SeededRandom(f"proofs/{name}").shuffled(tiers, lambda d: d.symbol_id):
            if wanted[tiers[target]]:
                tests = {t: r["passed"] for t, r in sound.items() if places[target] in r["called"]}
                if why := refusal(bench, target.symbol_id, tests):
                    proofs.refused[target.symbol_id] = why
                else:
                    proofs.tests[target.symbol_id] = tests
                    wanted[tiers[target]] -= 1
            advance()
    proofs.write(proofs_file(corpus))
    return proofs_file(corpus)


def refusal(bench: Bench, symbol_id: str, tests: Mapping[str, int]) -> str | None:
    """Why these tests cannot score the function; None if they can."""
    if not tests:
        return "no passing test calls it"
    for empty in ("pass", STUB):
        if bench.attempt(symbol_id, empty, tests) != "failed":
            return f"its tests do not fail with the body `{empty}`"
    if bench.attempt(symbol_id, bench.own_body(symbol_id), tests) != "passed":
        return "its tests do not pass by themselves with its own body"
    return None
