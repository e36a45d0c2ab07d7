import json
from dataclasses import replace
from pathlib import Path

import pytest

from evaluator.with_model.patches import local
from groundtruth.errors import InputError
from groundtruth.host import confined
from groundtruth.host.confined import Limits
from groundtruth.swebench import trial
from groundtruth.swebench.instances import proofs, valid_instances
from groundtruth.swebench.proving import prove
from tests.submissions.with_model.agent.toy import FIXES, LATER, PRICE, TAX, diff, scored

pytestmark = [pytest.mark.slow, pytest.mark.network, pytest.mark.usefixtures("shop")]


def lines(*patches):
    return "".join(
        json.dumps({"instance_id": id, "model_patch": patch}) + "\n" for id, patch in patches
    )


def test_a_proof_holds_counts_and_leaves_out_what_fails_on_the_release():
    assert proofs()[PRICE] == {
        "instance_id": PRICE,
        "release": "shop-1.0",
        "outcome": "valid",
        "fail_to_pass": 1,
        "pass_to_pass": 1,
        "left_out": [0],
    }


def test_instances_come_by_release_and_date_and_not_by_id():
    order = [(instance.id, instance.release.name) for instance in valid_instances()]
    assert order == [(PRICE, "shop-1.0"), (TAX, "shop-1.0"), (LATER, "shop-2.0")]


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({"patch": FIXES[PRICE].replace("sum(", "max(")}, "a patch does not apply"),
        ({"patch": FIXES[TAX]}, "a FAIL_TO_PASS test does not pass after the fix"),
        (
            {"fail_to_pass": ("A label is the name.",)},
            "a FAIL_TO_PASS test passes before the fix",
        ),
        (
            {"patch": FIXES[PRICE] + diff("shop.py", "return name", "return 0")},
            "the fix breaks a PASS_TO_PASS test",
        ),
    ],
)
def test_an_instance_that_does_not_work_on_its_release_is_not_valid(change, outcome):
    assert prove(replace(valid_instances([PRICE])[0], **change)) == {"outcome": outcome}


def test_gold_resolves_every_instance_and_an_empty_patch_none():
    gold, empty = scored("gold")["status"], scored("empty")["status"]
    assert (gold["resolved"], empty["resolved"], empty["empty"]) == (3, 0, 3)


@pytest.mark.parametrize(
    ("patch", "status", "why"),
    [
        (diff("shop.py", "+ 1", "+ 0"), "resolved", None),
        (FIXES[PRICE].replace("def price(items)", "def cost(items)"), "resolved", None),
        (FIXES[TAX], "unresolved", "1 FAIL_TO_PASS and 0 PASS_TO_PASS tests do not pass"),
        (
            FIXES[PRICE] + diff("shop.py", "return name", "return 0"),
            "unresolved",
            "0 FAIL_TO_PASS and 1 PASS_TO_PASS tests do not pass",
        ),
        (
            diff("tests/test_shop.py", "import shop\n", "import shop\nshop.price = sum\n"),
            "unresolved",
            "1 FAIL_TO_PASS and 0 PASS_TO_PASS tests do not pass",
        ),
        ("I could not fix it.", "error", "the patch does not apply"),
    ],
    ids=["another fix", "loose context", "wrong fix", "breaks a test", "edits a test", "no diff"],
)
def test_a_patch_is_judged_by_the_instances_own_tests(patch, status, why):
    verdict, _ = local.judge(valid_instances([PRICE])[0], patch)
    assert (verdict.status, verdict.why) == (status, why)


def test_a_patch_whose_tests_hang_is_an_error(monkeypatch):
    monkeypatch.setattr(trial, "LIMITS", Limits(seconds=2))
    hangs = diff("shop.py", "sum(items) + 1", "__import__('time').sleep(60)")
    verdict, _ = local.judge(valid_instances([PRICE])[0], hangs)
    assert (verdict.status, verdict.why) == ("error", "the tests pass the limit on time")


def test_an_instance_with_no_patch_counts_and_one_from_elsewhere_does_not(capsys):
    Path("mine.jsonl").write_text(lines((PRICE, FIXES[PRICE]), (TAX, None), ("a__b-1", "x")))
    file = local.score_locally("mine.jsonl")
    statuses = {id: v["status"] for id, v in json.loads(file.read_text())["instances"].items()}
    assert statuses == {PRICE: "resolved", TAX: "empty", LATER: "missing"}
    assert file == Path("runs/agent-swebench/mine/local.verdicts.json")
    assert "such as a__b-1, are for other instances" in capsys.readouterr().err


def test_a_rescore_tests_only_the_patches_that_changed(monkeypatch):
    Path("mine.jsonl").write_text(lines((PRICE, FIXES[PRICE]), (TAX, "")))
    assert scored("mine.jsonl")["status"]["resolved"] == 1
    judge, tested = local.judge, []
    monkeypatch.setattr(
        local, "judge", lambda one, *more: tested.append(one.id) or judge(one, *more)
    )
    Path("mine.jsonl").write_text(lines((PRICE, FIXES[PRICE]), (TAX, FIXES[TAX])))
    assert (scored("mine.jsonl")["status"]["resolved"], tested) == (2, [TAX])


@pytest.mark.parametrize("layout", ["list", "keyed"])
def test_the_harnesss_other_layouts_read_alike(layout):
    line = {"instance_id": PRICE, "model_name_or_path": "m", "model_patch": FIXES[PRICE]}
    Path("preds.json").write_text(json.dumps([line] if layout == "list" else {PRICE: line}))
    assert scored("preds.json")["status"]["resolved"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines((PRICE, "a"), (PRICE, "b")), "mine.jsonl:2: toy__shop-7 has a patch already"),
        ('{"instance_id": "toy__shop-7", "patch": "a"}', "mine.jsonl:1: its patch is under patch"),
        (lines(("a__b-1", "x")), "has no patch for an instance of agent-swebench"),
    ],
)
def test_bad_predictions_are_refused_before_anything_is_written(text, message):
    Path("mine.jsonl").write_text(text)
    with pytest.raises(InputError, match=message):
        scored("mine.jsonl")
    assert not Path("runs").exists()


def test_without_a_sandbox_tests_are_run_only_when_told(monkeypatch):
    monkeypatch.setattr(confined, "available", lambda: False)
    with pytest.raises(InputError, match="--unconfined"):
        scored("gold")
    assert scored("gold", "--instance", TAX, "--unconfined")["status"]["resolved"] == 1


def test_a_run_leaves_no_bytecode_that_could_hide_a_patch_of_the_same_size():
    instance = next(i for i in valid_instances() if i.id == TAX)
    with trial.open_trial(instance) as opened:
        assert opened.run("").passed
        assert not list(opened.where.folder.rglob("*.pyc"))
