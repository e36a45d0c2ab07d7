"""This module chooses codegen's functions, by running their tests with and without their bodies."""

import platform
from collections.abc import Mapping
from pathlib import Path

from groundtruth.builders.with_model.codegen import candidates
from groundtruth.builders.with_model.proofs import Proofs, proofs_file
from groundtruth.builders.with_model.suite_runner import SuiteRunner, open_suite
from groundtruth.corpora.pins import pinned_corpus
from groundtruth.dataset.declarations import declarations
from groundtruth.errors import InputError, suggest
from groundtruth.host.confined import require
from groundtruth.host.console import progress
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.python.bodies import STUB
from groundtruth.languages.python.suites import suite_of


def record_proofs(name: str) -> Path:
    """Try candidates in seeded order until each stratum is full, and replace the stored proofs."""
    rows = (row for row in declarations().values() if row.task == "codegen" and not row.is_kept)
    by_corpus = {corpus: row.quotas for row in rows for corpus in row.corpora}
    if name not in by_corpus:
        raise InputError(f"{name}: is no corpus of the codegen task. {suggest(name, by_corpus)}")
    require(allow_unconfined=False)
    corpus = pinned_corpus(name)
    strata = candidates(ParsedCorpus(corpus), by_corpus[name])
    places = {target: f"{target.path}:{target.start_line}" for target in strata}
    proofs = Proofs(corpus.digest, platform.python_version(), {}, {})
    wanted = {stratum: by_corpus[name].get(f"{name}/{stratum}", 0) for stratum in strata.values()}
    with open_suite(name) as runner, progress(f"Proving tasks of {name}", len(strata)) as advance:
        suite = runner.trace(suite_of(name)["arguments"], list(places.values()))
        passing = {test: ran for test, ran in suite.items() if ran["passed"] and not ran["failed"]}
        if not passing:
            raise InputError(f"{name}: none of its tests passed. See why: groundtruth trace {name}")
        for target in SeededRandom(f"proofs/{name}").shuffled(strata, lambda d: d.symbol_id):
            if wanted[strata[target]]:
                tests = {
                    t: r["passed"] for t, r in passing.items() if places[target] in r["called"]
                }
                if why := refusal(runner, target.symbol_id, tests):
                    proofs.refused[target.symbol_id] = why
                else:
                    proofs.tests[target.symbol_id] = tests
                    wanted[strata[target]] -= 1
            advance()
    proofs.write(proofs_file(corpus))
    return proofs_file(corpus)


def refusal(runner: SuiteRunner, symbol_id: str, tests: Mapping[str, int]) -> str | None:
    """Say why these tests cannot score the function, or return None if they can."""
    if not tests:
        return "no passing test calls it"
    for empty in ("pass", STUB):
        if runner.attempt(symbol_id, empty, tests) != "failed":
            return f"its tests do not fail with the body `{empty}`"
    if runner.attempt(symbol_id, runner.own_body(symbol_id), tests) != "passed":
        return "its tests do not pass by themselves with its own body"
    return None
