import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from evaluator.statistics.discordant import difference, power, smallest_detectable
from evaluator.with_model.patches.report import report_of
from evaluator.with_model.patches.verdicts import PatchVerdict, PatchVerdicts, read_verdicts
from groundtruth.errors import InputError
from submissions.with_model.agent.files import AgentArm, Cost
from tests.submissions.with_model.agent.toy import patches

IDS = [f"a__a-{n}" for n in (9, 1, 5, 3)] + [f"b__b-{n}" for n in (1, 2)]
REPORT = {
    "total_instances": 5,
    "resolved_instances": 1,
    "resolved_ids": ["a__a-9"],
    "unresolved_ids": ["a__a-1"],
    "empty_patch_ids": ["a__a-5"],
    "error_ids": ["a__a-3"],
    "incomplete_ids": ["c__c-1"],
}


def arm_of(name, ids=IDS, **changes):
    setup = {"kind": "control", "model": "m", "scaffold": "s", "steps": 50, "confined": True}
    return AgentArm(name=name, instances=ids, **setup | changes)


def written(name, resolved, tokens=(10,) * 6, scorer="local", ids=IDS, **changes):
    instances = {
        id: PatchVerdict(
            status="resolved" if mark == "1" else "unresolved",
            cost=Cost(input_tokens=spent, output_tokens=1, seconds=2),
        )
        for id, mark, spent in zip(ids, resolved, tokens, strict=False)
    }
    arm = arm_of(name, ids, **changes)
    PatchVerdicts(name=name, scorer=scorer, arm=arm, instances=instances).write(Path(name))
    return Path(name)


def published(name):
    found = Path(os.environ.get("PLUMBRANK_SOURCES") or "none").rglob(name)
    return next(found, None) or pytest.skip(f"PLUMBRANK_SOURCES has no {name}")


def test_the_two_published_runs_give_112_against_14_with_100_and_2_discordant():
    file = published("swebench_verified_all_evaluations.json.gz")
    patches("import", file, "--run", "20240402_rag_gpt4", "--out", "rag")
    patches("import", file, "--run", "20240402_sweagent_gpt4", "--out", "agent")
    rag, agent = json.loads(patches("report", "rag", "agent", "--format", "json"))
    assert (agent["status"]["resolved"], rag["status"]["resolved"]) == (112, 14)
    assert (agent["instances"], agent["change"]["gained"], agent["change"]["lost"]) == (500, 100, 2)
    assert agent["change"]["p"] == pytest.approx(2 * (1 + 102 + 5151) / 2**102)
    assert (agent["tokens"]["value"], agent["change"]["transfer"]) == (None, None)


@pytest.mark.parametrize(
    ("name", "counts"),
    [("gold.fresh-verified.json", (500, 500, 0)), ("agentless.*.json", (300, 3, 282))],
)
def test_real_reports_of_the_harness_are_imported(name, counts):
    patches("import", published(name), "--out", "run")
    (arm,) = report_of([Path("run")]).arms
    assert (arm.instances, arm.status["resolved"], arm.status["missing"]) == counts


def test_a_report_joins_the_arm_that_it_is_of():
    Path("report.json").write_text(json.dumps(REPORT))
    Path("run").mkdir()
    Path("run/arm.json").write_text(arm_of("mine").model_dump_json(), "utf-8-sig")
    cost = {"input_tokens": 7, "output_tokens": 1, "seconds": 3}
    lines = [json.dumps({"instance_id": id, "model_patch": "x", "cost": cost}) for id in IDS]
    Path("run/predictions.jsonl").write_text("\n".join(lines))
    with pytest.raises(InputError, match="only one of them has b__b-1"):
        patches("import", "report.json", "--out", "run")
    Path("run/predictions.jsonl").write_text("\n".join(lines[:4]))
    patches("import", "report.json", "--out", "run")
    (arm,) = report_of([Path("run")]).arms
    assert (arm.name, arm.tokens.value, arm.seconds.value) == ("mine", 8, 3)
    assert arm.status == {"resolved": 1, "unresolved": 1, "empty": 1, "error": 1, "missing": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (REPORT | {"resolved_instances": 2}, "resolved_instances is 2, but resolved_ids lists 1"),
        (REPORT | {"error_ids": ["a__a-9"]}, "a__a-9 is both error and resolved"),
        (REPORT | {"infra_failure_ids": ["a__a-9"]}, "a__a-9 is in infra_failure_ids, but did not"),
        (REPORT | {"total_instances": 300}, "names 5 of its 300 instances"),
        (REPORT | {"resolved_ids": "a__a-9"}, "resolved_ids is not a list of ids"),
        ({"instance_id": "a__a-9", "model_patch": "x"}, "has neither resolved_ids nor"),
        (
            [{"instance_id": "a", "resolved_by": [{"name": "x"}]}],
            "--run must name one. Use one of: x",
        ),
    ],
)
def test_a_file_that_does_not_add_up_is_not_imported(content, message):
    Path("report.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        patches("import", "report.json")
    assert not Path("runs").exists()


def test_a_failure_of_the_harnesss_environment_counts_against_no_arm():
    lucky = {"total_instances": 3, "resolved_ids": ["a", "b"], "unresolved_ids": ["c"]}
    unlucky = lucky | {"resolved_ids": ["a"], "error_ids": ["b"], "infra_failure_ids": ["b"]}
    broken = lucky | {"resolved_ids": [], "error_ids": ["a", "b"], "infra_failure_ids": [*"abc"]}
    for name, report in {"lucky": lucky, "unlucky": unlucky, "broken": broken}.items():
        Path("report.json").write_text(json.dumps(report))
        patches("import", "report.json", "--out", name)
    arms = json.loads(patches("report", "lucky", "unlucky", "--format", "json"))
    assert [(a["instances"], a["resolved"]["value"], a["left_out"]) for a in arms] == [
        (2, 0.5, 1)
    ] * 2
    assert (arms[1]["change"]["gained"], arms[1]["change"]["lost"]) == (0, 0)
    assert "No arm counts the 1 more" in patches("report", "lucky", "unlucky")
    with pytest.raises(InputError, match="no instance is left to count"):
        patches("report", "lucky", "broken")


def test_arms_at_other_temperatures_are_not_compared():
    arms = [written("cold", "100000"), written("warm", "100000", temperature="own")]
    with pytest.raises(InputError, match="was run with temperature own"):
        report_of(arms)


def test_differences_are_paired_by_instance_and_split_by_each_repositorys_order():
    control = written("control", "100000", (10, 20, 30, 40, 50, 60))
    memory = written("memory", "001101", (11, 21, 31, 43, 53, 63))
    change = report_of([control, memory]).arms[1].change
    assert (change.gained, change.lost, change.p) == (3, 1, pytest.approx(0.625))
    assert change.resolved.value == pytest.approx(1 / 3)
    # The gaps are 1, 1, 1, 3, 3, 3: a mean of 2, and 2.5706 * sqrt(1.2 / 6) either side.
    assert list(vars(change.tokens).values()) == pytest.approx([2, 0.8504, 3.1496], abs=1e-4)
    halves = [half.value for half in vars(change.transfer).values()]
    assert halves == pytest.approx([-1 / 3, 1, 4 / 3])


def test_several_arms_are_corrected_together():
    arms = [written("control", "000000"), written("a", "111111"), written("b", "000000")]
    changes = [arm.change for arm in report_of(arms).arms[1:]]
    assert [(c.p, c.p_adjusted) for c in changes] == [(1 / 32, 1 / 16), (1, 1)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "other"}, "was run with model other"),
        ({"steps": 9}, "was run with steps 9"),
        ({"ids": IDS[:5]}, "has other instances"),
        ({"scorer": "harness"}, "Score both with one"),
    ],
)
def test_arms_that_differ_in_more_than_the_system_are_not_compared(changes, message):
    with pytest.raises(InputError, match=message):
        report_of([written("control", "000000"), written("other", "111111", **changes)])


def test_a_folder_must_hold_one_scorers_verdicts(tmp_path):
    with pytest.raises(InputError, match="holds no verdicts"):
        read_verdicts(tmp_path)
    written("both", "000000"), written("both", "000000", scorer="harness")
    with pytest.raises(InputError, match="holds two scorers' verdicts"):
        read_verdicts(Path("both"))


def test_every_format_keeps_a_name_as_text_and_the_tables_disclaim_a_local_score():
    arms = written("control", "100000"), written("=<b>|x", "001101")
    rows = list(csv.DictReader(patches("report", *arms, "--format", "csv").splitlines()))
    assert [(row["name"], row["change_gained"]) for row in rows] == [
        ("control", ""),
        ("'=<b>|x", "3"),
    ]
    assert "<b>" not in patches("report", *arms, "--format", "md").replace("\\<", "")
    assert "not a SWE-bench Verified score" in patches("report", *arms)


def test_the_interval_of_a_difference_is_bonett_and_prices():
    # 7/62 - 1/62, and 1.96 * sqrt((8/62 - (6/62)^2) / 62) either side.
    assert list(vars(difference(6, 0, 60)).values()) == pytest.approx(
        [0.1, 0.0107, 0.1829], abs=1e-4
    )


@pytest.mark.parametrize(("up", "down"), [(0.05, 0.05), (0.1, 0.01), (0.3, 0.1), (0.02, 0)])
def test_that_interval_covers_the_truth(up, down):
    draws = np.random.default_rng(0).multinomial(60, [up, down, 1 - up - down], 4000)
    cases, counts = np.unique(draws[:, :2], axis=0, return_counts=True)
    intervals = [difference(gained, lost, 60) for gained, lost in cases]
    assert np.average([e.low <= up - down <= e.high for e in intervals], weights=counts) > 0.93


def test_power_is_the_share_of_samples_in_which_the_exact_test_finds_the_gain():
    found = sum(
        stats.multinomial.pmf([gained, lost, 20 - gained - lost], 20, [0.4, 0.1, 0.5])
        for gained in range(1, 21)
        for lost in range(min(gained, 21 - gained))
        if stats.binomtest(gained, gained + lost).pvalue < 0.05
    )
    assert power(20, 0.3, 0.5) == pytest.approx(found)


def test_a_small_sample_can_detect_little():
    # Six gains and no loss are the least that is significant, and 0.964^6 is just over 0.8.
    assert (smallest_detectable(5, 0), smallest_detectable(6, 0)) == (None, 0.964)
    assert smallest_detectable(500, 50) < smallest_detectable(60, 6) < smallest_detectable(60, 20)
