"""The locate task: which fixes apply, and what they are taken to change."""

import difflib
import subprocess
from collections import Counter
from textwrap import dedent

import pytest

import groundtruth
from groundtruth.builders.imported.fixes import apply_fix, read_fix
from groundtruth.builders.imported.locate import Instance, ask
from groundtruth.building.build import build_pinned
from groundtruth.corpora.pins import pins
from tests.groundtruth.samples import parse_corpus, write_folder

PATH = "shop/tills.py"
TILLS = dedent("""\
    import math

    RATE = 2


    class Till:
        limit = 5

        @property
        def total(self):
            # Rounded up.
            return math.ceil(RATE)

        def save(self):
            def pack():
                return 1
            return pack()


    def print_receipt():
        return "receipt"
    """)


def diff(before, after, context=3):
    lines = (text.splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*lines, f"a/{PATH}", f"b/{PATH}", n=context))


def asked(*edits, issue="It is wrong."):
    fixed = TILLS
    for old, new in edits:
        fixed = fixed.replace(old, new)
    return ask(
        parse_corpus({PATH: TILLS}), Instance("shop-1", "shop", "1", issue, diff(TILLS, fixed))
    )


def answers(question):
    return {label.symbol_id.partition("::")[2]: label.answer for label in question.labels}


CEIL, RECEIPT = ("ceil", "floor"), ('"receipt"', '"bill"')
NEW_PROPERTY = ("    @property\n", "    @property\n    def tax(self): ...\n\n    @property\n")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([CEIL], {"Till.total": 1, "Till": None}),
        ([CEIL, RECEIPT], {"Till.total": 1, "print_receipt": 2, "Till": None}),
        ([("@property", "@staticmethod")], {"Till.total": 1, "Till": None}),
        ([("return 1", "return 2")], {"Till.save": 1, "Till.save.pack": 1, "Till": None}),
        ([("limit = 5", "limit = 6")], {"Till": 1}),
        ([NEW_PROPERTY], {"Till": 1}),
        ([NEW_PROPERTY, CEIL], {"Till.total": 1, "Till": None}),
        ([("RATE = 2", "RATE = 3")], {"<module>": 1}),
        ([("import math", "import math, os"), RECEIPT], {"print_receipt": 1}),
        ([("def print_receipt", "def print_bill")], {"print_receipt": 1}),
    ],
)
def test_the_answers_are_the_innermost_places_whose_code_changed(edits, expected):
    assert answers(asked(*edits)) == expected


def test_a_fix_of_comments_alone_asks_nothing():
    assert asked(("Rounded up", "Rounded")) is None


@pytest.mark.parametrize(
    ("issue", "stratum"),
    [
        ("The total is wrong.", "names_neither"),
        ("till.total is wrong.", "names_function"),
        ('File "x.py", line 3, in total', "names_function"),
        ("See C:\\code\\shop\\tills.py", "names_file"),
        ("from shop.tills import Till", "names_file"),
        ("See my_tills.py and subtotal()", "names_neither"),
    ],
)
def test_the_stratum_says_what_the_issue_gives_away(issue, stratum):
    assert asked(CEIL, issue=issue).stratum == stratum


def test_a_fix_applies_at_other_lines_as_git_applies_it(tmp_path):
    patch = diff(TILLS, TILLS.replace(*CEIL).replace(*RECEIPT), context=1)
    release = ("import os\nimport re\n" + TILLS).encode()
    write_folder(tmp_path, {PATH: release})
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    assert apply_fix(read_fix(patch), {PATH: release}) == {PATH: (tmp_path / PATH).read_bytes()}


@pytest.mark.parametrize(
    ("fixed", "release"),
    [
        (TILLS.replace(*CEIL), {}),
        (TILLS.replace(*CEIL), {PATH: TILLS.replace("up.", "off.")}),
        (TILLS.replace(*CEIL), {PATH: TILLS + TILLS}),
        (TILLS.replace(*CEIL), {PATH: TILLS.replace(*CEIL)}),
        (TILLS + "TAX = 1\n", {PATH: TILLS + "TAX = 1\n"}),
    ],
    ids=["no such file", "other context", "two places", "fixed already", "appended already"],
)
def test_a_fix_that_does_not_fit_exactly_once_does_not_apply(fixed, release):
    files = {path: text.encode() for path, text in release.items()}
    assert apply_fix(read_fix(diff(TILLS, fixed)), files) is None


def test_a_file_with_no_usable_instance_is_refused(tmp_path):
    file = tmp_path / "cases.csv"
    file.write_text("instance_id,repo,version,problem_statement,patch\na,my/shop,1,Wrong.,none\n")
    with pytest.raises(groundtruth.InputError, match="none of its patches applies"):
        build_pinned("locate-swebench", cases=file)


def test_no_project_has_over_half_of_the_released_issues():
    issues = Counter()
    for corpus, strata in groundtruth.load("locate-swebench").manifest.counts.items():
        issues[pins()[corpus].repository] += sum(strata.values())
    assert issues.total() >= 250
    assert 2 * max(issues.values()) <= issues.total()
