import codecs
import gzip
import json
import shutil

import pytest

from evaluator.vetting.check.checking import check
from groundtruth.errors import InputError
from submissions.formats import runfiles
from submissions.registry.folder import open_system
from tests.evaluator.entries import CODE, DECLARED, Bench, answers, def_line, evaluate, predictions
from tests.evaluator.toy import DIGEST, at

pytestmark = pytest.mark.slow

RECORD = json.loads(next(runfiles.SYSTEMS.glob("ripgrep/runs/*/symbol*.run.json")).read_text())
RECORD |= {"name": "mine", "version": "1.0", "dataset": "toy@1", "queries_digest": DIGEST}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    return Bench(tmp_path, monkeypatch)


def problems(folder):
    [report] = check([folder])
    return [problem.removeprefix(str(folder)) for problem in report.problems]


def smells(folder):
    [report] = check([folder])
    assert report.problems == []
    return [warning.partition(": ")[2] for warning in report.warnings]


def test_every_bundled_system_passes_and_our_own_runs_raise_no_alarm():
    result = evaluate("check")
    assert result.exit_code == 0, result.stdout
    us = open_system("ripgrep").config.submitter
    ours = [name for name in runfiles.bundled_systems() if open_system(name).config.submitter == us]
    # These give only written return types, and the dev twin of returns has none.
    warned = {"axon", "code-review-graph", "codegraph", "gitnexus", "jcodemunch", "roam", "ty"}
    expected = {f"{name}: ok{', 1 warning' * (name in warned)}" for name in ours}
    assert expected <= set(result.stdout.splitlines()), result.stdout
    assert "returns-python-dev@2.jsonl.gz: all zeros" in " ".join(result.output.split())


def test_a_system_toml_and_predictions_are_enough(bench):
    result = evaluate("check", bench.entry())
    assert (result.exit_code, result.stdout) == (0, "mine: ok\n")


def test_a_run_of_a_dev_twin_is_read_but_may_equal_the_gold(bench):
    perfect, broken = bench.entry("perfect", answers(40)), bench.entry("broken", [[at(CODE, 0)]])
    assert "equal the gold" in smells(perfect)[0]
    manifest = bench.toy.folder / "dataset.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"ranked": False}))
    assert smells(perfect) == []
    assert "lines start at 1" in problems(broken)[0]


def test_every_problem_is_listed_at_once(bench):
    folder = bench.entry(
        given=[[at(CODE, 0)], {"hits": [], "token": 3}],
        toml='format = 1\nversion = "1.0"\nsubmitter = " "\ntrust = "reproduced"\nhomepge = ""\n',
    )
    (folder / "runs/1.0/scores.json").write_text("{}")
    (folder / "runs/1.0/toy@1.trace.jsonl").write_text("")
    result = evaluate("check", folder)
    lines = result.stdout.replace(f"problem: {folder}/", "").splitlines()
    assert [line.partition(". ")[0] for line in lines] == [
        "system.toml:5: homepge is not a key of system.toml",
        "system.toml:4: trust claims a level of trust, which only maintainers give",
        "system.toml:1: licence is not stated",
        "system.toml:3: submitter is not stated",
        "system.toml:1: by_maker is not stated",
        "system.toml:1: tuned_on is not stated",
        "runs/1.0/scores.json: stores a score, but scores are always worked out from predictions",
        "runs/1.0/toy@1.trace.jsonl: is a reply log, which quotes the corpus and is never "
        "committed",
        "runs/1.0/toy@1.jsonl:1: start_line is 0, but lines start at 1",
        "runs/1.0/toy@1.jsonl:2: unknown key 'token'",
        "mine: 10 problems",
    ]
    assert result.exit_code == 1


def test_one_broken_entry_hides_nothing_of_another(bench):
    bench.bundled("cracked", [[at(CODE, 0)]])
    broken = bench.entry("broken", [[at(CODE, 0)]], toml="format = ")
    first, second = check([broken, bench.entry("zeros", answers(0))])
    assert len(first.problems) == 2
    assert second.problems == []
    assert "all zeros" in second.warnings[0]


def test_saying_that_one_does_not_make_the_tool_is_a_declaration(bench):
    assert problems(bench.entry(toml=DECLARED.replace("true", "false"))) == []


def test_nothing_in_the_folder_is_run(bench):
    mark = bench.home / "ran"
    touch = f'["touch", "{mark}"]'
    tables = f'[install]\ncommands = [{touch}]\n[server]\ntransport = "jsonl"\ncommand = {touch}\n'
    folder = bench.entry(toml=DECLARED + tables + "[operations.find]\n")
    for name in ("adapter.py", "tool.py", "__init__.py"):
        (folder / name).write_text(f"open({str(mark)!r}, 'w')\n")
    assert problems(folder) == []
    assert not mark.exists()


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("results.csv", "a,b", "stores a score"),
        ("numbers.json", '{"success@1": 0.99}', "stores a score"),
        ("runs/1.0/summary.txt", "mrr 0.93", "stores a score"),
        ("trust.toml", "", "claims a level of trust"),
        ("results.jsonl", '{"query_id": "toy@1:shop:0001"}', "Predictions go in"),
        ("runs/toy@1.jsonl", "", "Move it to"),
        ("runs/1.0/answers.jsonl", '{"query_id": ""}', "is not named for a dataset"),
        ("runs/1.0/toy-dev@1.jsonl", "", "toy-dev@1 has no board"),
        ("runs/1.0/toy@1.shard-1-of-2.run.json", json.dumps(RECORD), "predictions are not here"),
        ("runs/1.0/toy@1.run.json", "[", "not valid JSON"),
        ("runs/1.0/toy@1.csv", f"query_id,path\ntoy@1:shop:0001,{CODE}", "is repeated"),
    ],
)
def test_a_file_that_does_not_belong_is_refused(bench, name, text, said):
    folder = bench.entry()
    (folder / name).write_text(text)
    [problem] = problems(folder)
    assert said in problem


def test_a_tools_own_files_are_welcome(bench):
    folder = bench.entry()
    for name in ("README.md", "package.json", "rank.js", "runs/1.0/.DS_Store"):
        (folder / name).write_text('{"version": "1.0"}')
    assert problems(folder) == []


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("[scores]", "stores a score"),
        ('"success@1" = 0.99', "stores a score"),
        ("verified = true", "claims a level of trust"),
        ('homepage = "javascript:alert(1)"', "is not a web address"),
    ],
)
def test_system_toml_may_not_say(bench, line, said):
    [problem] = problems(bench.entry(toml=DECLARED + line))
    assert problem.startswith("/system.toml:7: ")
    assert said in problem


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"trust": "maintainer-run"}, "claims a level of trust"),
        ({"measures": {}}, "stores a score"),
        ({"name": "ripgrep"}, "its name is 'ripgrep', but it is stored under 'mine'"),
        ({"machine": "mine"}, "lacks a sound machine"),
        ({"queries_digest": "other"}, "answered other queries. Run the system again."),
    ],
)
def test_a_run_json_is_held_to_its_format_and_place(bench, change, said):
    folder = bench.entry()
    record = runfiles.record_of(predictions(folder))
    record.write_text(json.dumps(RECORD))
    assert problems(folder) == []
    record.write_text(json.dumps(RECORD | change))
    [problem] = problems(folder)
    assert said in problem


def test_the_newest_run_is_of_the_version_declared(bench):
    [problem] = problems(bench.entry(toml=DECLARED.replace('"1.0"', '"2.0"')))
    assert "system.toml describes version 2.0" in problem


def test_an_entry_with_no_run_says_why(bench):
    folder = bench.entry()
    shutil.rmtree(folder / "runs")
    assert "holds no predictions" in problems(folder)[0]
    (folder / "system.toml").write_text(DECLARED + 'not_run = "It needs a key."')
    assert problems(folder) == []


@pytest.mark.parametrize("name", ["my tool", "a|b", "index", "Theirs", "a@1"])
def test_a_name_must_be_plain_and_free(bench, name):
    bench.bundled("theirs", answers(20, miss=2, pace=0.3))
    [problem] = problems(bench.entry(name))
    assert "name" in problem


def test_a_link_is_refused_unread(bench):
    folder = bench.entry()
    (bench.home / "private").write_text('{"hunter2": 1}')
    predictions(folder).unlink()
    predictions(folder).symlink_to(bench.home / "private")
    assert problems(folder) == [
        "/runs/1.0/toy@1.jsonl: is a link or a device. Put the file itself here."
    ]


def test_no_remedy_is_an_option_that_the_boards_lack(bench):
    for path in (f"/home/me/{CODE}", f"checkout/{CODE}"):
        [problem] = problems(bench.entry(given=[[at(path, 10)]]))
        assert "--strip-prefix" not in problem


def test_files_as_windows_saves_them_pass(bench):
    folder = bench.entry()
    for file in (folder / "system.toml", predictions(folder)):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    predictions(folder).with_suffix(".jsonl.gz").write_bytes(
        gzip.compress(predictions(folder).read_bytes())
    )
    predictions(folder).unlink()
    assert smells(folder) == []


def test_what_is_no_folder_is_bad_input(bench):
    with pytest.raises(InputError, match="no such folder"):
        evaluate("check", bench.home / "nowhere")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (answers(0), "all zeros"),
        (answers(shift=2), "a constant line offset: 30 of 40 hits in a right file start 2 lines b"),
        (answers(pace=0.0001), "impossible latencies: 40 answers took under 0.01 ms"),
        (answers(latency_ms=5), "impossible latencies: every query took 5 ms"),
        (answers(pace=4000), "impossible latencies: 10 answers took over twice the limit of 60 s"),
        (answers(tokens=0), "impossible tokens: 40 answers"),
        (answers(tokens=1), "impossible tokens: 40 answers cost less than it takes to name their"),
        (answers(40), "its hits equal the gold on 40 of 40 queries"),
        (answers()[:35], "a partial run: 5 of 40"),
        (answers()[:10] + answers(hits=[at("other.py")])[10:], "30 of 40 hits have a path outside"),
    ],
)
def test_a_smell_is_a_warning(bench, given, said):
    [smell] = smells(bench.entry(given=given))
    assert smell.startswith(said)


def test_a_partial_run_cannot_hide_that_it_is_the_gold(bench):
    _, gold = smells(bench.entry(given=answers()[:25]))
    assert gold.startswith("its hits equal the gold on 25 of 25")


@pytest.mark.parametrize("status", ["unsupported", "error", "timeout"])
def test_a_few_failures_cannot_hide_the_gold_or_a_copy(bench, status):
    failures = [{"status": status}] * 2
    [gold] = smells(bench.entry(given=answers(40)[:38] + failures))
    assert gold.startswith("its hits equal the gold on 38 of 38 queries that it answered")
    bench.bundled("theirs", answers())
    [copy] = smells(bench.entry(given=answers(pace=0.37)[:38] + failures))
    assert "a copy of theirs: every answer is the same, the misses too" in copy


def test_the_least_that_a_reply_costs_grows_with_its_hits(bench):
    hits = [at(CODE, def_line(n)) for n in range(5)]
    assert smells(bench.entry(given=answers(hits=hits, tokens=12))) == []
    [smell] = smells(bench.entry(given=answers(hits=hits, tokens=11)))
    assert smell.startswith("impossible tokens: 40 answers cost less")


def test_lines_counted_from_zero_are_named_as_the_cause_of_zeros(bench):
    zeros, offset = smells(bench.entry(given=answers(shift=-1)))
    assert zeros.startswith("all zeros")
    assert "1 line above" in offset


def test_hits_at_varied_lines_of_a_body_have_no_offset(bench):
    assert (
        smells(bench.entry(given=[[at(CODE, def_line(n) + n % 5)] for n in range(39)] + [[]])) == []
    )


@pytest.mark.parametrize(
    ("given", "sign"),
    [
        (answers(15), "40 latencies are the same"),
        (answers(15, pace=0.37), "every answer is the same, the misses too"),
        (answers(17, pace=0.37), "38 answers are the same, 23 wrong ones among them"),
    ],
)
def test_a_copy_is_told_by_its_latencies_or_its_mistakes(bench, given, sign):
    bench.bundled("theirs", answers(15))
    assert smells(bench.entry(given=given)) == [
        f"it looks like a copy of theirs: {sign}. Submit your own run."
    ]


def test_agreeing_on_the_right_answers_is_no_copy(bench):
    bench.bundled("theirs", answers(38))
    assert smells(bench.entry(given=answers(38, miss=2, pace=0.37))) == []


def test_a_rerun_settles_the_smell_of_the_gold(bench):
    folder = bench.entry(given=answers(40))
    bench.vouch(folder)
    assert smells(folder) == []


def test_trust_cannot_be_had_by_copying_a_vouched_file(bench):
    theirs = bench.bundled("theirs", answers())
    bench.vouch(theirs)
    assert problems(theirs) == []
    [problem] = problems(bench.entry())
    assert "is a copy of the run of theirs@1.0, whose trust (maintainer-run)" in problem


def test_tuning_on_a_ranked_dataset_is_declared_by_its_name(bench):
    in_words = DECLARED.replace("nothing", "Our own code, and toy@1.")
    [smell] = smells(bench.entry(toml=in_words))
    assert smell.startswith("tuned_on names toy. List each ranked dataset")
    assert smells(bench.entry(toml=in_words + 'tuned_on_ranked = "toy"')) == []
    assert smells(bench.entry(toml=DECLARED.replace("nothing", "toy-dev"))) == []
    [problem] = problems(bench.entry(toml=DECLARED + 'tuned_on_ranked = ["toys"]'))
    assert problem.endswith("not the name of a ranked dataset. Did you mean toy?")
