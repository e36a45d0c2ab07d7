"""`submissions generate` and `evaluator answers`, from a real run of a system to the figures."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner

import evaluator
import groundtruth
from evaluator.cli import app as evaluator_app
from evaluator.with_model.answers.scoring import open_run
from groundtruth.builders.with_model.grounding import asked_name
from groundtruth.corpora.access import pinned_corpus
from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.host.tokens import count_tokens
from groundtruth.languages.python.bodies import function_in
from submissions.cli import app as submissions_app
from submissions.registry.folder import open_system
from submissions.runner.plan import default_datasets
from submissions.with_model.generation.contexts import cut
from tests.submissions.with_model.models.scripted import Fail

pytestmark = [pytest.mark.slow, pytest.mark.network]

GROUNDING, CODEGEN = "grounding-python-dev", "codegen-python-dev"
needs_sandbox = pytest.mark.skipif(not confined.available(), reason="needs bubblewrap")


def generate(server, out, *options, dataset=GROUNDING):
    command = ["generate", dataset, *server.options, "--out", out, *options]
    return CliRunner().invoke(submissions_app, list(map(str, command)), catch_exceptions=False)


def score(out, *options):
    command = ["answers", str(out), *options]
    return CliRunner().invoke(evaluator_app, command, catch_exceptions=False).stdout


def scores(out):
    return {row["system"]: row for row in json.loads(score(out, "--format", "json"))}


def lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def asked(request):
    return request["messages"][-1]["content"]


def gold_by_text(name):
    dataset = groundtruth.load(name)
    gold = {row["query_id"]: row for row in dataset.gold.to_pylist()}
    return {query["text"]: gold.get(query["query_id"]) for query in dataset.queries.to_pylist()}


def right_answer(text, gold):
    if gold is None:
        return "ANSWER: does not exist"
    dotted = re.sub(r"^src/|(/__init__)?\.py(?=::)", "", gold["symbol_id"])
    name = asked_name(text) or re.sub("/|::", ".", dotted)
    return f"ANSWER: {name}{gold['why'].removeprefix('takes ')}"


def original_function(gold):
    path, _, qualname = gold["symbol_id"].partition("::")
    data = pinned_corpus("requests").files[path]
    function = function_in(data, qualname)
    return "\n".join(data.decode().splitlines()[function.lineno - 1 : function.end_lineno])


def test_context_that_makes_a_model_right_is_a_real_change(scripted, echo, tmp_path):
    known = gold_by_text(GROUNDING)

    def model(request):
        context, _, text = asked(request).rpartition("</context>\n\n")
        if f"HINT for {text}" in context:
            return right_answer(text, known[text])
        return "ANSWER: unknown" if asked_name(text) is None else "ANSWER: requests.fetch(url)"

    generate(scripted(model), tmp_path / "out", "--system", echo)
    control, helped = scores(tmp_path / "out").values()
    described = groundtruth.load(GROUNDING).manifest.counts["requests-blanked"]["described"]
    assert control["verdicts"] == {"abstained": described, "hallucinated": 40 - described}
    assert (helped["verdicts"], helped["partial"]) == ({"right": 40}, False)
    assert {name: change["value"] for name, change in helped["changes"].items()} == pytest.approx(
        {
            "correctness": 1,
            "hallucination_rate": described / 40 - 1,
            "abstention_rate": -described / 40,
        }
    )
    assert helped["changes"]["correctness"]["p_adjusted"] < 0.05


@needs_sandbox
def test_written_code_is_scored_by_the_corpus_tests(scripted, echo, tmp_path):
    known = gold_by_text(CODEGEN)

    def model(request):
        context, _, text = asked(request).rpartition("</context>\n\n")
        return f"```python\n{original_function(known[text]) if context else 'return None'}\n```"

    generate(scripted(model), tmp_path / "out", "--system", echo, "--limit", 2, dataset=CODEGEN)
    control, helped = scores(tmp_path / "out").values()
    assert (control["verdicts"], helped["verdicts"]) == ({"failed": 2}, {"passed": 2})
    assert [helped["measures"][m]["value"] for m in ("codebleu", "ast_similarity")] == [1, 1]
    assert (helped["changes"]["pass_rate"]["value"], helped["partial"]) == (1, True)


def test_the_models_own_query_is_what_is_searched_and_a_failed_search_is_counted(
    scripted, echo, tmp_path
):
    server = scripted(["ANSWER: unknown"] * 2 + ["`cookie jar`", "BREAK", "ANSWER: unknown"])
    generate(server, tmp_path / "out", "--system", echo, "--own-queries", "--limit", 2)
    found = [(a["search"], a["search_status"]) for a in lines(tmp_path / "out/echo.jsonl")]
    assert found == [("cookie jar", "ok"), ("BREAK", "error")]
    # The search that failed leaves the control's prompt, whose reply is in the cache.
    assert len(server.requests) == 5
    assert "HINT for cookie jar" in asked(server.requests[-1])
    assert "echo" not in json.dumps(server.requests)


def test_a_spent_budget_keeps_the_answers_and_a_rerun_goes_on(scripted, tmp_path):
    server, out = scripted(lambda request: "ANSWER: unknown"), tmp_path / "out"
    generate(server, out, "--limit", 1)
    with pytest.raises(InputError, match="--budget"):
        generate(server, out, "--limit", 3, "--budget", 10)
    assert len(lines(out / "no-context.jsonl")) == 1
    generate(server, out, "--limit", 3)
    assert len(lines(out / "no-context.jsonl")) == len(server.requests) == 3


def test_a_dry_run_asks_nobody_and_writes_nothing(scripted, echo, tmp_path):
    server = scripted([])
    said = generate(server, tmp_path / "out", "--system", echo, "--limit", 3, "--dry-run").stderr
    assert "Dry run: 6 calls" in said
    assert (server.requests, (tmp_path / "out").exists()) == ([], False)


def test_refusals_and_nonsense_are_not_right_and_lower_no_hallucination_rate(scripted, tmp_path):
    too_long = Fail(400, "This model's maximum context length is 8 tokens.")
    generate(scripted([too_long, "Who can say?", "requests.fetch(url)"]), tmp_path, "--limit", 3)
    [control] = scores(tmp_path).values()
    assert control["verdicts"] == {"hallucinated": 1, "refused": 1, "unreadable": 1}
    assert [measure["value"] for measure in control["measures"].values()] == [0, 1, 0]


@pytest.fixture
def run(scripted, tmp_path):
    generate(scripted(["ANSWER: unknown"] * 2), tmp_path / "run", "--limit", 2)
    return tmp_path / "run"


def test_arms_with_other_settings_are_never_mixed(scripted, run):
    with pytest.raises(InputError, match="another max_tokens, which"):
        generate(scripted([]), run, "--max-tokens", 9)
    record = json.loads((run / "no-context.run.json").read_text())
    record["settings"]["model"] = "a better one"
    (run / "mine.run.json").write_text(json.dumps(record))
    shutil.copy(run / "no-context.jsonl", run / "mine.jsonl")
    with pytest.raises(InputError, match=r"mine\.jsonl: was made with another model"):
        score(run)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"query_id": "x", "text": ""}', "'x' is no query of"),
        (f'{{"query_id": "{GROUNDING}@1:requests-blanked:0001", "text": ""}}', ":3: answers"),
        ('{"query_id": "x", "text": "", "right": true}', ":3: is not as .* .right: Extra"),
        ('{"query_id": "x", "te', ":3: is not as"),
    ],
)
def test_a_bad_line_is_named(run, line, message):
    with (run / "no-context.jsonl").open("a") as file:
        file.write(line)
    with pytest.raises(InputError, match=message):
        score(run)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_answers_that_an_editor_saved_read_the_same(run, encoding):
    before = open_run(run)[1]
    for file in run.iterdir():
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert open_run(run)[1] == before


def test_a_context_is_cut_to_its_room():
    assert cut("one two three four", 2) == "one two"
    assert count_tokens(cut("é𝄞 \ud800" * 500, 100)) in range(97, 101)


def test_the_commands_for_hits_point_to_those_for_answers(tmp_path):
    assert not [d for d in default_datasets(open_system("bm25").config) if d.task.needs_model]
    with pytest.raises(InputError, match=f"submissions generate {GROUNDING} --system bm25"):
        CliRunner().invoke(submissions_app, ["run", "bm25", GROUNDING], catch_exceptions=False)
    line = {"query_id": f"{GROUNDING}@1:requests-blanked:0001", "hits": []}
    (tmp_path / "mine.jsonl").write_text(json.dumps(line))
    with pytest.raises(InputError, match="Use: evaluator answers"):
        evaluator.score(tmp_path / "mine.jsonl")


@pytest.mark.heavy
@pytest.mark.parametrize("dataset", [GROUNDING, pytest.param(CODEGEN, marks=needs_sandbox)])
def test_a_real_model_answers_with_a_real_systems_context(tiny, tmp_path, dataset):
    options = ["--system", "bm25", "--limit", 3, "--context-tokens", 400, "--max-tokens", 128]
    generate(tiny, tmp_path, *options, dataset=dataset)
    alone, helped = lines(tmp_path / "no-context.jsonl"), lines(tmp_path / "bm25.jsonl")
    assert all(answer["text"] for answer in alone + helped)
    assert all(
        b["input_tokens"] > a["input_tokens"] + 300 for a, b in zip(alone, helped, strict=True)
    )
    assert [sum(row["verdicts"].values()) for row in scores(tmp_path).values()] == [3, 3]
