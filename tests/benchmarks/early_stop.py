"""Whether stopping early would have changed any verdict of a run that went on to each deadline.

submissions run SYSTEM freshness-python-dev --set limits.stop_early=false --out RUN
python tests/benchmarks/early_stop.py RUN...
"""

import json
import sys
import tempfile
from pathlib import Path

from evaluator.matching.grading import grade_runs
from evaluator.reading.runs import find_runs


def verdicts(file):
    [graded] = grade_runs(find_runs([file]))
    return graded.entries[0].first.verdicts


def stopped_early(line):
    observed = line.get("observed", {})
    if settled := observed.get("settled_ms"):
        observed["answers"] = [a for a in observed["answers"] if a["ms"] <= settled]
    return line


def main():
    differing = 0
    for file in (file for run in sys.argv[1:] for file in sorted(Path(run).glob("*@?.jsonl"))):
        record = json.loads(file.with_suffix(".run.json").read_text())
        if record["system"].get("limits", {}).get("stop_early", True):
            sys.exit(f"{file}: stopped early. Run it with --set limits.stop_early=false.")
        lines = [stopped_early(json.loads(line)) for line in file.read_text().splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            early = Path(folder, file.name)
            early.write_text("".join(json.dumps(line) + "\n" for line in lines))
            changed = [a != b for a, b in zip(verdicts(file), verdicts(early), strict=True)]
        print(f"{record['name']} on {record['dataset']}: {sum(changed)} of {len(changed)} differ")
        differing += sum(changed)
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
