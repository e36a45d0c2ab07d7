"""What the site says and shows of some stored runs, beside one self-reported run of the gold."""

import csv
import json

import pytest
from bs4 import BeautifulSoup

from leaderboard.pages.building import build_site
from leaderboard.pages.rendering import generated_files
from submissions.with_model.generation import arms
from tests.evaluator.with_model.answers.test_model_boards import store_answers
from tests.leaderboard import entrants
from tests.leaderboard.browser import DESKTOP, PHONE
from tests.leaderboard.pages.test_site import rows, words

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("version_1")]

RUNS = {
    "serena": ["definition-rust", "freshness-python", "memory-python"],
    "ripgrep": ["definition-rust", "freshness-python", "routes-python"],
    "codegraph": ["definition-rust", "routes-python"],
    "gitnexus": ["definition-rust", "routes-python"],
    "codegraphcontext": ["definition-rust", "freshness-python"],
    "code-review-graph": ["definition-rust"],
    "ctags": ["freshness-python"],
    "notes-file": ["memory-python"],
}
SCREENS = pytest.mark.parametrize(
    ("viewport", "scheme"), [(DESKTOP, "dark"), (PHONE, "light")], ids=["desktop", "phone"]
)


@pytest.fixture(scope="module")
def site(tmp_path_factory, version_1):
    folder = tmp_path_factory.mktemp("real")
    claimant = entrants.enter(folder / "claimant", title="Claimant", licence="MIT")
    entrants.answer(claimant, "routes-python", tokens=20)
    systems = [entrants.real(folder, name, *datasets) for name, datasets in RUNS.items()]
    return build_site(folder / "site", [*systems, claimant, entrants.enter(folder / "unrun")])


def answer(home, task):
    return [words(cell) for cell in home.find("tr", attrs={"data-task": task})("td")]


def test_too_little_evidence_is_not_called_a_tie(page):
    board = page("boards/definition-rust")
    assert words(board.find(class_="lede")).endswith(
        "Serena† (1.000) has the best score. There is too little evidence to say whether "
        "ripgrep (0.604) and CodeGraphContext (0.522) are really behind."
    )
    badges = {words(r.th.a): r.td.span["class"][1:] for r in board.select(".board tbody tr")}
    assert {name: badge for name, badge in badges.items() if badge} == {
        "Serena": ["leader"],
        "ripgrep": ["undecided"],
        "CodeGraphContext": ["undecided"],
    }
    assert [rows(board, "Who beats whom")["A"][letter] for letter in "BCF"] == ["+23", "?", "?"]


def test_the_home_page_does_not_say_that_a_baseline_far_behind_would_do(page):
    home = page("index-rust")
    best, sure, plain = answer(home, "definition")
    assert best.startswith("Serena† 1.000 49 tokens 122 ms")
    assert sure == "too little evidence to rule out ripgrep (0.604) and CodeGraphContext (0.522)."
    assert plain == "too little evidence 0.604 in 161 tokens"
    assert "baseline" not in words(home.find(class_="findings"))
    assert answer(page("index"), "freshness")[1:] == ["tied", "yes, tied 1.000 in 112 tokens"]


def test_freshness_says_who_is_soonest_and_has_no_time_that_leaves_out_the_reindex(page):
    board = page("boards/freshness-python")
    assert "ripgrep (1.000) is right soonest, a median of 9 ms after an edit" in words(board)
    for table in ("The board", "Costs"):
        row = rows(board, table)["Serena"]
        assert {title: row[title] for title in row if "p50" in title} == {"p50 ms to right": "234"}


def test_a_board_links_to_the_costs_of_its_own_language(page):
    links = {link.text: link["href"] for link in page("boards/definition-rust")("a")}
    assert (links["tokens"], links["indexing"]) == ("../tokens-rust.html", "../indexing-rust.html")
    assert page("indexing-rust").find("a", string="the scores")["href"] == "index-rust.html"


def test_a_systems_page_says_what_a_score_leaves_out(page):
    row = rows(page("systems/ctags"), "Scores on each board")["freshness-python\u00a7"]
    assert row["board"] == "freshness-python\u00a7 leaves out 40.2% of the queries"


def test_a_board_and_a_systems_page_count_failures_alike(page):
    on_board = rows(page("boards/memory-python"), "The board")["Serena"]
    assert (on_board["not offered"], on_board["failed"]) == ("30", "0")
    classes = rows(page("systems/serena"), "Failed queries by class")["memory"]["by class"]
    assert sorted(classes.split(", ")) == ["not offered 30", "outlived 30"]


def test_a_systems_page_says_where_it_wins_and_how_to_adopt_it(page):
    serena = page("systems/serena")
    assert words(serena.find(class_="leads")).endswith(
        "on 2 of its 3 boards: definition-rust† (1.000, not a clear lead), freshness (1.000, tied)."
    )
    wins = rows(serena, "Boards and strata where it is really ahead")["definition-rust†"]
    assert wins["really ahead of"] == "CodeGraph 0.773, GitNexus 0.593, code-review-graph 0.586"
    assert serena.find(class_="adoption").a["href"] == "https://github.com/oraios/serena"
    install, go, java, _, settings, *_ = (block.text for block in serena("pre", class_="settings"))
    assert install.startswith("pip install serena-agent==")
    assert ("gopls=" in go, "jdtls=" in java) == (True, True)
    assert json.loads(settings)["mcpServers"]["serena"]["args"][0] == "start-mcp-server"


def test_downloads_hold_each_runs_facts_and_each_pairs_verdict(site):
    def lines(name):
        return list(csv.DictReader((site / "boards" / name).read_text("utf-8").splitlines()))

    first = json.loads((site / "boards/definition-rust.json").read_text("utf-8"))[0]
    (file,) = site.glob("files/serena/runs/*/definition-rust@1.run.json")
    built = json.loads(file.read_text("utf-8"))["corpora"].values()
    facts = {
        "version": file.parent.name,
        "trust": "maintainer-run",
        "index_seconds": pytest.approx(sum(c["index_seconds"] + c["ready_seconds"] for c in built)),
        "index_bytes": sum(corpus["index_bytes"] for corpus in built),
        "peak_memory_bytes": max(corpus["peak_memory_bytes"] for corpus in built),
    }
    assert {key: first[key] for key in facts} == facts
    assert [lines("definition-rust.csv")[0][key] for key in facts] == [str(first[k]) for k in facts]
    pairs = lines("definition-rust.pairs.csv")
    shown = [(p["other"], p["verdict"], round(float(p["difference"]), 3)) for p in pairs[:2]]
    assert shown == [
        ("codegraph", "really ahead", 0.227),
        ("ripgrep", "too little evidence", 0.396),
    ]
    assert len(pairs) == 15


def test_a_legend_explains_the_score_the_time_and_the_badge(page):
    legend = " ".join(map(words, page("boards/definition-rust")(class_="legend")))
    assert "success@1 the score: 1 if a right answer is among the first 1" in legend
    assert "p50 ms the median time of a reply" in legend
    assert "Filled the best score, or tied with it. Dashed too little evidence" in legend
    assert "1 more system has an entry, but no run yet." in words(page("index"))


def test_boards_with_no_runs_are_in_no_menu_and_on_one_page(page, site):
    menu = BeautifulSoup((site / "index.html").read_bytes(), "html.parser").find(class_="md-tabs")
    assert "Judged" not in menu.text
    others = page("boards/routes-python").find(attrs={"aria-label": "Other boards"})
    assert words(others) == "routes freshness memory"
    assert not {"symbol-python", "grounding-python"} & set(words(page("boards/index")).split())
    wanted = words(page("wanted"))
    for command in ("run SYSTEM symbol-python", "generate grounding-python", "evaluator judge"):
        assert command in wanted
    assert "routes-python" not in wanted


def test_a_board_that_gains_a_run_moves_to_the_list_of_boards(tmp_path, monkeypatch):
    monkeypatch.setattr(arms, "STORED", tmp_path)
    store_answers(tmp_path / "grounding-python/mine", {"no-context": 10})
    files = generated_files([], [])
    listed, wanted = files["boards/index.md"], files["wanted.md"]
    assert ["grounding-python" in listed, "codegen-python" in listed] == [True, False]
    assert ["grounding-python" in wanted, "codegen-python" in wanted] == [False, True]


def test_a_self_reported_run_keeps_its_rank_and_takes_no_headline_or_frontier(page):
    board, home = page("boards/routes-python"), page("index")
    assert rows(board, "The board")["Claimant‡"]["rank"] == "1"
    assert [words(row.th.a) for row in board.select(".board tr:has(.leader)")] == ["ripgrep"]
    assert "Claimant" not in "".join(point.text for point in board.select(".chart .best"))
    best, sure, _ = answer(home, "routes")
    assert best.startswith("ripgrep¶ baseline 0.315")
    assert "Claimant‡ (1.000, self-reported) cannot lead" in sure
    assert "Claimant" not in words(home.find(class_="findings"))
    assert "It leads no board." in words(page("systems/claimant"))


def test_a_self_reported_run_is_marked_wherever_it_is_named(page):
    named = 0
    for name in ("index", "tokens", "boards/routes-python", "systems/index", "systems/ripgrep"):
        for after in words(page(name)).split("Claimant")[1:]:
            assert after.startswith(("‡", " self-reported")), (name, after[:40])
            named += 1
    assert named > 10


def test_a_self_reported_run_carries_its_warnings(page, site):
    for name in ("boards/routes-python", "systems/claimant"):
        warnings = words(page(name).find(id="warnings"))
        assert "the gold" in warnings
        assert str(site.parent) not in warnings
    assert page("systems/ripgrep").find(id="warnings") is None
    assert "the gold" in json.loads((site / "boards/routes-python.json").read_text())[0]["warnings"]


def best_of(tab):
    tab.locator(".answers[aria-busy=false]").wait_for()
    return [name.text_content() for name in tab.locator(".best li:first-child a:visible").all()]


@SCREENS
def test_the_home_page_answers_for_the_readers_choice_and_keeps_it(visit, viewport, scheme):
    tab = visit("index", viewport, color_scheme=scheme)
    assert best_of(tab) == ["ripgrep", "ripgrep", "Notes file"]
    tab.get_by_label("Kind").select_option("MCP server")
    assert best_of(tab) == ["CodeGraph", "Serena", "Serena"]
    tab.get_by_role("checkbox", name="routes").check()
    tab.get_by_role("checkbox", name="memory").check()
    tab.get_by_label("Licence").select_option("permissive")
    assert tab.url.endswith("index.html?kind=mcp&tasks=routes,memory&licence=permissive")
    tab.reload()
    assert best_of(tab) == ["CodeGraph"]
    assert "No system of that kind" in tab.locator("tr[data-task=memory]").inner_text()
    grid = tab.locator(".grid-of-boards")
    assert grid.locator("thead a:visible").all_inner_texts() == ["routes", "memory"]
    assert not {"Serena", "ripgrep"} & set(grid.locator("tbody a:visible").all_inner_texts())
    tab.get_by_role("link", name="Rust", exact=True).click()
    assert best_of(tab) == ["CodeGraph"]
    tab.get_by_role("button", name="Show all").click()
    tab.wait_for_url("**/index-rust.html")
    assert best_of(tab) == ["Serena"]


def test_the_home_page_filters_when_opened_from_a_folder(chromium, site):
    with chromium.new_page() as tab:
        tab.goto((site / "index-rust.html").as_uri() + "?kind=baseline&licence=nonsense&tasks=x")
        assert best_of(tab) == ["ripgrep"]


@SCREENS
def test_a_board_fits_its_screen_and_names_every_point(visit, viewport, scheme):
    tab = visit("boards/freshness-python", viewport, color_scheme=scheme)
    table = tab.locator("table.board")
    titles = ["rank", "system", "correctness", "tokens", "p50 ms to right"]
    for title in titles + ["failed"] * (viewport == DESKTOP):
        box = table.get_by_role("button", name=title, exact=True).bounding_box()
        assert box["x"] + box["width"] <= viewport["width"] - 16, title
    assert table.get_by_text("baseline").first.is_visible()
    labels = tab.locator(".chart:visible .point text")
    assert labels.count() == 4
    sizes = "all => all.map(t => parseFloat(getComputedStyle(t).fontSize) * t.getScreenCTM().a)"
    assert min(labels.evaluate_all(sizes)) >= 11


def test_pinned_names_keep_their_heading_and_cover_no_part_of_a_figure(visit):
    region = visit("boards/freshness-python", PHONE, color_scheme="dark").get_by_label("The board")
    for distance in (70, 205, 9999):
        scrolled, heading, name, cells = region.evaluate(
            """(region, left) => {
                region.scrollTo({ left, behavior: "instant" });
                const ends = (td) => ["left", "right"].map((e) => td.getBoundingClientRect()[e]);
                const [heading, row] = region.querySelector("table").rows;
                const figures = [...row.cells].slice(2).map(ends);
                return [region.scrollLeft, ends(heading.cells[1]), ends(row.cells[1]), figures];
            }""",
            distance,
        )
        assert scrolled > 0
        assert heading == name
        assert name[0] == pytest.approx(16, abs=1)
        assert [cell for cell in cells if cell[0] + 2 < name[1] < cell[1] - 2] == []


@SCREENS
def test_too_little_evidence_is_not_coloured_as_a_lead(visit, viewport, scheme):
    tab = visit("boards/definition-rust", viewport, color_scheme=scheme)
    colours = "all => all.map(badge => getComputedStyle(badge).backgroundColor)"
    filled = [c != "rgba(0, 0, 0, 0)" for c in tab.locator(".board .key").evaluate_all(colours)]
    assert filled == [True, False, False, False, False, False]


def test_headings_look_sortable_and_back_keeps_the_sort(visit):
    tab = visit("boards/definition-rust")
    tokens = tab.locator("table.board").get_by_role("button", name="tokens")
    assert "↕" in tokens.evaluate("button => getComputedStyle(button, '::after').content")
    tokens.click()
    tokens.click()
    tab.locator(".md-tabs").get_by_role("link", name="Tokens").click()
    tab.wait_for_url("**/tokens-rust.html")
    tab.go_back()
    assert tab.locator("table.board tbody a").first.inner_text() == "code-review-graph"


def test_a_page_loads_under_a_megabyte_with_the_search_index(chromium, address):
    sizes = {}
    with chromium.new_context() as context:
        context.on("response", lambda got: sizes.update({got.url: got.headers["content-length"]}))
        tab = context.new_page()
        with tab.expect_response("**/search_index.json"):
            tab.goto(f"{address}boards/freshness-python.html")
    assert 400_000 < sum(map(int, sizes.values())) < 1_000_000
