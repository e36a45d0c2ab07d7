"""The Compare and Queries pages in real Chromium, opened from a folder."""

import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import evaluator
import groundtruth
from tests.leaderboard import entrants
from tests.leaderboard.browser import DESKTOP, PHONE

axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="axe is not installed")
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("version_1")]

LIGHT, DARK = "default", "slate"


class Reader:
    """A reader has one tab, and notes the files that it loads and the errors that it logs."""

    def __init__(self, tab, site):
        self.tab, self.site, self.requests, self.faults = tab, site, [], []
        tab.set_default_timeout(120_000)
        tab.on("request", lambda request: self.requests.append(request.url))
        tab.on("pageerror", self.faults.append)
        tab.on("console", lambda said: said.type == "error" and self.faults.append(said.text))

    def open(self, address):
        self.requests.clear()
        self.tab.goto(f"{self.site.as_uri()}/{address}")
        return self.shown()

    def shown(self):
        return self.tab.wait_for_selector("#evidence[aria-busy=false]").inner_text()

    def choose(self, label, option):
        self.tab.get_by_label(label, exact=True).select_option(option)
        return self.shown()

    def follow(self, link):
        with self.tab.expect_navigation():
            link.click()
        return self.shown()

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.tab.locator(selector).all_inner_texts()]

    def files(self):
        return [Path(unquote(urlsplit(url).path)) for url in self.requests]


@pytest.fixture(scope="module")
def shared_reader(chromium, site):
    return Reader(chromium.new_page(viewport=DESKTOP, reduced_motion="reduce"), site)


@pytest.fixture
def reader(shared_reader):
    yield shared_reader
    faults, shared_reader.faults[:] = list(shared_reader.faults), []
    assert faults == []
    assert [url for url in shared_reader.requests if not url.startswith("file:")] == []


def receivers():
    queries = groundtruth.load("definition-python").stored_queries.to_pylist()
    return [query for query in queries if query["stratum"] == "receiver"]


def test_compare_shows_the_evaluators_figures_and_leads_to_the_queries_won(reader, systems):
    paths = {system.name: system.path for system in systems}
    (expected,) = evaluator.compare(paths["codegraph"], paths["serena"])
    tally, gap = expected.by_query, expected.difference
    reader.open("compare.html?a=serena&b=codegraph")
    assert reader.texts(".outcome") == ["Serena† is really ahead"]
    assert f"+{gap.value:.3f} (+{gap.low:.3f} to +{gap.high:.3f})" in reader.texts(".difference")[0]
    assert [row.split()[:3] for row in reader.texts(".sides tbody tr")] == [
        ["Serena†", f"{expected.value_b:.3f}", str(tally.wins)],
        ["CodeGraph", f"{expected.value_a:.3f}", str(tally.losses)],
    ]

    reader.tab.get_by_role("button", name="Swap").click()
    assert f"Difference \u2212{gap.value:.3f}" in reader.shown()
    assert reader.tab.url.endswith("compare.html?a=codegraph&b=serena")
    assert reader.texts(".outcome") == ["Serena† is really ahead"]
    shown = reader.follow(reader.tab.locator(".sides td a").first)
    assert f"{tally.losses} of 723 queries, where CodeGraph scores higher than Serena" in shown

    reader.tab.go_back()
    reader.shown()
    reader.follow(reader.tab.locator(".win a").first)
    results = dict(zip(reader.texts(".replies tbody th"), reader.texts(".result"), strict=True))
    assert (results["CodeGraph"], results["Serena†"]) == ("✓ right", "✗ wrong")


def test_a_tie_is_told_from_too_little_evidence_and_back_undoes_a_choice(reader):
    reader.open("compare.html?a=codegraph&b=ripgrep")
    assert reader.texts(".outcome") == ["too little evidence"]
    assert "share no board" in reader.choose("First system", "perfect")
    assert "Perfect is on definition-rust, and Wordy is not" in reader.choose(
        "Second system", "wordy"
    )
    assert reader.texts(".outcome") == ["tied"]
    assert reader.texts(".sides tbody th") == ["Perfect†‡", "Wordy‡"]
    assert "their times cannot be compared" in reader.shown()
    reader.tab.go_back()
    reader.tab.get_by_text("share no board").wait_for()
    assert reader.tab.get_by_label("Second system").input_value() == "ripgrep"


def test_filters_live_in_the_address_and_select_the_queries(reader):
    """Blind misses the calls on a receiver, and no others."""
    missed = receivers()
    reader.open("queries.html?board=definition-python")
    reader.choose("Right", "perfect")
    assert f"{len(missed)} of 379 queries" in reader.choose("Wrong or partly right", "blind")
    assert "Page 2 of" in reader.follow(reader.tab.get_by_role("link", name="Next"))
    ids = reader.tab.locator(".queries li").evaluate_all("all => all.map(li => li.dataset.query)")
    assert ids == [query["query_id"] for query in missed[20:40]]

    in_flask = sum(query["corpus"] == "flask" for query in missed)
    assert f"{in_flask} of 379 queries" in reader.choose("Corpus", "flask")
    assert reader.tab.url.endswith("board=definition-python&right=perfect&wrong=blind&corpus=flask")
    assert "0 of 379 queries" in reader.choose("Stratum (kind of query)", "self")
    reader.tab.go_back()
    reader.tab.get_by_text(f"{in_flask} of 379 queries").wait_for()
    assert "flask 3.1.0 · receiver" in reader.texts(".queries li")[0]
    assert reader.texts(".queries .results")[0].startswith("✓ Perfect†‡ ✓ Wordy‡ ✗ Blind‡")


def test_a_query_has_its_own_address_and_a_command_that_shows_its_gold(reader, tmp_path):
    query = "callers-python@1:tox:0058"
    shown = reader.open(f"queries.html?query={query}&system=ripgrep")
    assert "make in Config at src/tox/config/main.py:94" in shown
    assert "state.py::State or src/tox/session/state.py::State.__init__" in shown
    explain, ask = reader.texts(".command")
    assert ask == f"submissions ask ripgrep --query {query}"
    program, *arguments = shlex.split(explain)
    command = [Path(sys.executable).with_name(program), *arguments]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert [answer for answer in reader.texts(".gold code") if answer not in printed] == []


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("compare.html?a=serena&b=constructor", "No system named “constructor” is on a board."),
        ("compare.html?a=serena&b=serena", "These are the same system."),
        ("compare.html?a=serena&b=ripgrep&language=cobol", "No board has the language “cobol”."),
        ("queries.html?board=<b>x", "No board named “<b>x” has a run."),
        ("queries.html?board=callers-python&wrong=blind", "has no system named “blind”."),
        ("queries.html?board=callers-python&won=serena", "must name both"),
        ("queries.html?board=callers-python&page=99", "This list has no page “99”."),
        ("queries.html?query=callers-python@1:tox:9999", "This board has no query"),
    ],
)
def test_a_bad_address_gets_a_plain_message(reader, address, message):
    reader.open(address)
    assert message in reader.texts(".notice")[0]


def test_submitted_text_stays_text(reader):
    query = receivers()[0]["query_id"]
    for address in ("compare.html?a=hostile&b=perfect", f"queries.html?query={query}"):
        assert " ".join(entrants.HOSTILE.split()) in " ".join(reader.open(address).split())
        assert reader.tab.locator("#evidence :is(img, script, [onclick], [onerror])").count() == 0
        assert reader.tab.evaluate("window.owned") is None


def test_without_javascript_each_page_leads_to_a_download(chromium, site):
    tab = chromium.new_page(java_script_enabled=False)
    for page, link, column in [
        ("compare", "one CSV file", "a_minus_b"),
        ("queries", "callers-python@1", "score_serena"),
    ]:
        tab.goto((site / f"{page}.html").as_uri())
        file = site / tab.get_by_role("link", name=link).get_attribute("href")
        assert column in file.read_text(encoding="utf-8").partition("\n")[0].split(",")
    tab.close()


@pytest.mark.parametrize(
    ("address", "data", "schemes"),
    [
        (
            "compare.html?a=serena&b=ripgrep",
            ["pairs/ripgrep/serena", "systems/ripgrep", "systems/serena"],
            (DARK, LIGHT),
        ),
        (
            "compare.html?a=blind&b=wordy",
            ["pairs/blind/wordy", "systems/blind", "systems/wordy"],
            (LIGHT, DARK),
        ),
        ("queries.html?board=callers-python&corpus=anyio", ["board", "list/0"], (LIGHT, DARK)),
        (
            "queries.html?query=callers-python@1:anyio:0026",
            ["board", "detail/1", "list/1"],
            (DARK, LIGHT),
        ),
    ],
)
def test_a_page_loads_only_its_data_and_fits_each_screen_accessibly(reader, address, data, schemes):
    reader.open(address)
    files = reader.files()
    names = [
        f.relative_to(reader.site).with_suffix("").as_posix()
        for f in files
        if f.is_relative_to(reader.site / "data")
    ]
    short = [name.removeprefix("data/").removeprefix("queries/callers-python/") for name in names]
    assert sorted(short) == sorted(["index", *data])
    assert sum(file.stat().st_size for file in files) < 500_000

    for viewport, scheme in zip((PHONE, DESKTOP), schemes, strict=True):
        reader.tab.set_viewport_size(viewport)
        reader.tab.evaluate("scheme => document.body.dataset.mdColorScheme = scheme", scheme)
        assert reader.tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        # To preload, axe would fetch the styles, which a page in a folder may not do.
        options = {"preload": False, "resultTypes": ["violations"]}
        serious = [
            (fault["id"], [node["html"] for node in fault["nodes"][:3]])
            for fault in axe.Axe().run(reader.tab, "article", options).response["violations"]
            if fault["impact"] in ("serious", "critical")
        ]
        assert serious == [], (viewport, scheme)
