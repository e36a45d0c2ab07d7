"""The site in real Chromium, served from loopback."""

import pytest

from tests.leaderboard.browser import DESKTOP, PHONE

axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="axe is not installed")
pytestmark = pytest.mark.slow


def order(table):
    return [name[:7] for name in table.locator("tbody th a").all_inner_texts()]


def test_a_board_sorts_by_number_both_ways_with_the_unknown_last(visit):
    table = visit("boards/definition-python").locator("table.board")
    tokens = table.get_by_role("button", name="tokens")
    tokens.click()
    assert order(table) == ["Blind", "Perfect", "Wordy", "# </tit"]
    tokens.press("Enter")
    assert order(table) == ["Wordy", "Perfect", "Blind", "# </tit"]
    assert table.locator("[aria-sort=descending]").all_inner_texts() == ["tokens"]
    table.get_by_role("button", name="rank").click()
    assert order(table) == ["Perfect", "Wordy", "Blind", "# </tit"]


def test_a_reader_goes_from_the_first_page_to_a_board_its_download_and_a_system(visit, site):
    tab = visit("index")
    grid = tab.locator("table.grid-of-boards")
    grid.get_by_role("button", name="Sort by callers").click()
    assert order(grid)[:3] == ["Serena", "CodeGra", "ripgrep"]
    grid.get_by_role("link", name="callers").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV, overall").click()
    assert download.value.path().read_bytes() == (site / "boards/callers-python.csv").read_bytes()
    tab.locator("table.board").get_by_role("link", name="Serena").click()
    tab.get_by_role("heading", name="Where it loses").wait_for()
    tab.get_by_role("link", name="system.toml").click()
    tab.get_by_text('title = "Serena"').wait_for()


def test_tables_and_plots_read_without_javascript(visit):
    tab = visit("boards/definition-python", java_script_enabled=False)
    assert order(tab.locator("table.board")) == ["Perfect", "Wordy", "Blind", "# </tit"]
    assert tab.locator("table.board").is_visible()
    assert tab.locator(".chart.wide").is_visible()
    home = visit("index", java_script_enabled=False)
    assert "Serena" in home.locator(".answers [data-task=callers] .best").inner_text()
    assert home.locator(".grid-of-boards").is_visible()
    assert home.locator(".choices").is_hidden()


def test_submitted_text_does_nothing_on_its_page_or_in_search_results(visit):
    tab = visit("systems/hostile")
    assert "<script>window.owned=1</script> | {{ 7*7 }}" in tab.locator("h1").inner_text()
    tab.get_by_role("textbox", name="Search").press_sequentially("onclick")
    tab.locator(".md-search-result__link[href*=hostile]").first.wait_for()
    assert tab.locator("[onerror], [onclick], [href^=javascript]").count() == 0
    assert tab.evaluate("window.owned") is None


@pytest.mark.parametrize(
    ("name", "viewport", "scheme"),
    [
        ("index", DESKTOP, "light"),
        ("index", PHONE, "dark"),
        ("boards/callers-python", DESKTOP, "dark"),
        ("boards/callers-python", PHONE, "light"),
        ("systems/serena", PHONE, "dark"),
        ("systems/wordy", DESKTOP, "light"),
        ("quickstart", PHONE, "light"),
    ],
)
def test_a_page_fits_its_screen_with_no_serious_accessibility_fault(visit, name, viewport, scheme):
    tab = visit(name, viewport, color_scheme=scheme)
    assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
    serious = [
        (fault["id"], [node["html"] for node in fault["nodes"][:3]])
        for fault in axe.Axe()
        .run(tab, options={"resultTypes": ["violations"]})
        .response["violations"]
        if fault["impact"] in ("serious", "critical")
    ]
    assert serious == []
