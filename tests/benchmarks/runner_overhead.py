"""What the runner adds to a query, beside a bare loop over the same transport.

usage: python tests/benchmarks/runner_overhead.py

Both sides call one tool, which answers at once with ten hits, and both count its tokens. The
runner also fills the call's template, reads the hits, applies the policy and writes two files.
"""

import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import groundtruth
from groundtruth.host import sandbox
from groundtruth.host.tokens import count_tokens
from submissions import System
from submissions.formats.record import Selection
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner import loop, plan
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace
from submissions.runner.writer import open_writer

ROUNDS = 15
HITS = [{"path": "src/requests/api.py", "start_line": n, "symbol": "get"} for n in range(1, 11)]
TOOL = f"import sys\nfor _ in sys.stdin: print({json.dumps({'hits': HITS})!r}, flush=True)"
CONFIG = """format = 1
version = "1"
server = { transport = "jsonl", command = ["python", "{system}/tool.py"] }
operations.find = {}
"""


def main(folder):
    (folder / "tool.py").write_text(TOOL)
    (folder / "system.toml").write_text(CONFIG)
    system, dataset = open_system(folder), groundtruth.load("symbol-python-dev")
    environment, corpus = install(system), dataset.manifest.corpora[0]
    queries = plan.queries_of(dataset, Selection())
    record = loop.new_record(system, environment, dataset, Selection())
    with (
        open_writer(folder / "out", record, system) as writer,
        open_workspace(system, environment, corpus, sandbox.strongest(), []) as workspace,
        closing(
            Session(system, System, workspace, plan.warm_up_requests([dataset], corpus))
        ) as session,
    ):
        session.prepare()
        transport = session._connection.transport

        def bare(query):
            count_tokens(transport.call("find", {"name": query["name"]}, 60).text)

        def runner(query):
            answer = session.answer(plan.request_of(query, {}))
            loop.record_answer(loop.Job(dataset, writer, query, 1), answer)

        times = {bare: [], runner: []}
        for _ in range(ROUNDS):
            for ask, taken in times.items():
                began = time.perf_counter()
                for query in queries:
                    ask(query)
                taken.append((time.perf_counter() - began) / len(queries) * 1000)
    floor, whole = (statistics.median(taken) for taken in times.values())
    print(f"bare {floor:.3f} ms, runner {whole:.3f} ms a query: {whole / floor:.1f} times")
    print(f"overhead {whole - floor:.3f} ms a query")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
