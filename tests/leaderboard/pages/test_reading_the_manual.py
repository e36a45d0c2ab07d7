"""A newcomer searches the manual, reads it on a phone, and follows it from page to page."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.groundtruth.examples import examples
from tests.leaderboard.browser import PHONE

ROOT = Path(__file__).parents[3]

BROKEN_FLAGS = """() => [...document.querySelectorAll("article code")].flatMap((code) => {
  const texts = document.createTreeWalker(code, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    for (const flag of texts.currentNode.data.matchAll(/--[a-z][\\w-]*/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, flag.index);
      range.setEnd(texts.currentNode, flag.index + flag[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(flag[0]);
    }
  }
  return broken;
})"""
COVERS_CODE = """(buttons) => buttons.map((button) => button.getBoundingClientRect().left
  < button.closest("pre").querySelector("code").getBoundingClientRect().right)"""


def searched(tab, words):
    tab.fill(".md-search__input", "")
    tab.keyboard.press("End")
    tab.wait_for_selector(".md-search-result__meta:has-text('Type to start')")
    tab.keyboard.insert_text(words)
    tab.keyboard.press("End")
    tab.wait_for_selector(".md-search-result__meta:has-text('matching')")
    return tab.locator(".md-search-result__link:visible")


@pytest.mark.slow
def test_search_puts_a_flag_or_a_measures_own_meaning_first(visit):
    tab = visit("glossary")
    for flag in ("--strip-prefix", "--fresh", "--fail-on-regression"):
        assert flag in "".join(searched(tab, flag).all_text_contents()[:2])
    section = searched(tab, "nDCG").nth(1)
    assert section.get_attribute("href").endswith("#ndcg")
    assert "The sum of grade / log2(rank + 1)" in section.text_content()
    assert "over all answers" not in section.text_content()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["commands", "scoring", "add-your-tool"])
def test_on_a_phone_no_flag_breaks_and_no_button_covers_code(visit, name):
    tab = visit(name, PHONE)
    assert tab.evaluate(BROKEN_FLAGS) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    if name != "commands":
        tab.wait_for_selector("article pre button")
        assert set(tab.eval_on_selector_all("article pre button", COVERS_CODE)) == {False}


@pytest.mark.slow
def test_the_first_example_of_loading_needs_no_extra():
    extras = ["datasets", "pandas", "tree_sitter", "rapidfuzz", "jinja2"]
    absent = f"import sys\nsys.modules.update(dict.fromkeys({extras}))\n"
    program = absent + examples("load-datasets.md", "python")[0]
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert (done.stderr, done.stdout[:14]) == ("", "symbol-python@")


def test_the_page_on_disputes_names_the_form_that_exists():
    form = (ROOT / ".github/ISSUE_TEMPLATE/dispute.yml").read_text(encoding="utf-8")
    name = re.findall(r"^name: (.*)", form, re.MULTILINE)[0]
    for page in ("site/errata.md", "CONTRIBUTING.md"):
        assert f'"{name}"' in (ROOT / page).read_text(encoding="utf-8")
