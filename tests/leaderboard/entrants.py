"""Made-up systems whose standings are known beforehand. They are written to scratch folders."""

import json
import shutil

import groundtruth
from submissions.formats.runfiles import SYSTEMS, stored_run
from submissions.registry.folder import open_system

HOSTILE = (
    "# </title><script>window.owned=1</script> | {{ 7*7 }} [a](javascript:owned=1) "
    '"><img src=x onerror=owned=1> `<img src=x onerror=owned=1>` {: onclick=owned=1 }'
    "\n\n```\n!!! b\n</p></td></div>\n<javascript:owned=1> **bold** &lt;"
)
SERVED = {"server": {"transport": "jsonl", "command": ["tool"]}}


def enter(folder, **keys):
    """JSON's strings and booleans are TOML's too."""

    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(v)}" for key, v in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(toml, value)) + "]"
        return json.dumps(value)

    folder.mkdir()
    keys = {"format": 1, "version": "2"} | keys
    (folder / "system.toml").write_text("\n".join(f"{k} = {toml(v)}" for k, v in keys.items()))
    return open_system(folder)


def answer(system, name, misses=lambda query: False, version="2", **fields):
    """Store a run that gives the gold, or no hit where it `misses`."""
    dataset = groundtruth.load(name)
    right = {g["query_id"]: g for g in dataset.gold.to_pylist() if g["label"] == "right"}
    lines = []
    for query in dataset.stored_queries.to_pylist():
        hits = [] if misses(query) else [{"symbol_id": right[query["query_id"]]["symbol_id"]}]
        lines.append(json.dumps({"query_id": query["query_id"], "hits": hits} | fields))
    store(system, f"{dataset.major_id}.jsonl", "\n".join(lines), version)


def store(system, name, text, version="2"):
    (system.path / "runs" / version).mkdir(parents=True, exist_ok=True)
    (system.path / "runs" / version / name).write_text(text)


def always(query):
    return True


def real(folder, name, *datasets):
    """A bundled system, with its runs of these datasets."""
    runs = folder / name / "runs" / stored_run(name).name
    runs.mkdir(parents=True)
    shutil.copy(SYSTEMS / name / "system.toml", folder / name)
    for dataset in datasets:
        for file in stored_run(name).glob(f"{groundtruth.load(dataset).major_id}.*"):
            shutil.copy(file, runs)
    return open_system(folder / name)


def field(folder):
    perfect = enter(folder / "perfect", title="Perfect", shares_oracle=True)
    answer(perfect, "definition-python", tokens=100, latency_ms=1)

    answer(perfect, "definition-rust", always, tokens=100)

    wordy = enter(
        folder / "wordy",
        title="Wordy",
        baseline=True,
        operations={"definition": {}, "callers": {}},
        unavailable={"handler": "Its model cannot be fetched."},
        **SERVED,
    )
    answer(wordy, "definition-python", tokens=1000, latency_ms=1)

    blind = enter(folder / "blind", title="Blind")
    answer(blind, "definition-python", lambda query: query["stratum"] == "receiver", tokens=9)
    answer(blind, "definition-python", always, version="1")
    answer(blind, "callers-python", always, status="unsupported")

    texts = ["title", "description", "licence", "submitter", "tuned_on", "note"]
    words = dict.fromkeys(texts, HOSTILE) | {"homepage": "javascript:owned=1"}
    hostile = enter(folder / "hostile", disclosures=[HOSTILE], **words)
    answer(hostile, "definition-python", always, status="error", message=HOSTILE)
    answer(hostile, "routes-python", always, tokens=5)
    store(hostile, "search-cosqa@1.jsonl", '{"query_id": "search-cosqa@1:cosqa:0001", "hits": []}')
    store(hostile, "definition-python@1.html", "<script>owned=1</script>")
    (folder / "secret").write_text("of the machine that builds the site")
    (hostile.path / "adapter.py").symlink_to(folder / "secret")

    reasons = {"not_run": HOSTILE, "checked": HOSTILE, "unavailable": {"handler": HOSTILE}}
    setup = {
        "server": {"transport": "jsonl", "command": ["tool", HOSTILE]},
        "install": {"commands": [[HOSTILE]], "programs": {"tool": {"get": HOSTILE}}},
        "index": [{"command": [HOSTILE]}],
        "files": {"notes": HOSTILE},
    }
    waiting = enter(folder / "waiting", operations={"find": {}}, **reasons, **setup)
    tools = [real(folder, name, "callers-python") for name in ("codegraph", "ripgrep", "serena")]
    return [perfect, wordy, blind, hostile, waiting, *tools]
