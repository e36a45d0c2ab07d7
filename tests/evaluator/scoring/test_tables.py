"""The grid, the table for a paper, notebooks, the wide table, and choosing a board."""

import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

import evaluator
from evaluator.scoring import grid
from evaluator.scoring.marks import ORACLE
from evaluator.scoring.score_output import render_scores
from groundtruth import InputError
from groundtruth.tasks import TASKS
from submissions.formats import runfiles
from tests.evaluator.scoring.test_comparison import QUERIES, right_on
from tests.evaluator.toy import GOLD, Toy
from tests.versions import copy_as_version

ODD = "[x]*<b>$a$ & 5%_#{\\input}~^|--"


def cells_of(text):
    return {line.split()[0]: line.split()[1:] for line in text.split("\n\n")[0].splitlines()}


@pytest.mark.parametrize(
    ("good", "first"), [(30, ["0.78=‡", "0.75=†‡"]), (10, ["0.78+‡", "0.25†‡"])]
)
def test_the_grid_tells_a_win_from_a_tie_and_marks_the_oracle(tmp_path, bundle, good, first):
    toy = Toy(tmp_path, QUERIES, task="definition")
    for name, count in {"weak": 4, "good": good, "best": 31}.items():
        bundle(toy, name, right_on(range(count)))
    (runfiles.SYSTEMS / "good/system.toml").write_text('shares_oracle = ["pyright"]')
    text = grid.render_grid()
    cells = cells_of(text)
    assert [*cells["best"], *cells["good"], *cells["weak"]] == [*first, "0.10‡"]
    assert "evaluator score --board toy" in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_run_is_marked_only_on_the_dataset_that_it_was_tuned_on(tmp_path, bundle):
    toy = Toy(tmp_path, QUERIES)
    for name, dataset in {"here": "toy", "elsewhere": "toy-two"}.items():
        bundle(toy, name, right_on(range(30)))
        (runfiles.SYSTEMS / name / "system.toml").write_text(f'tuned_on_ranked = ["{dataset}"]')
    text = grid.render_grid()
    assert [*cells_of(text)["here"], *cells_of(text)["elsewhere"]] == ["0.75=‡¶", "0.75=‡"]
    assert "¶ Tuned on this dataset" in text


def test_the_grid_shows_a_version_until_the_next_has_a_run(tmp_path, bundle):
    toy = Toy(tmp_path, QUERIES)
    for name, count in {"early": 40, "late": 40, "weak": 0}.items():
        bundle(toy, name, right_on(range(count)))
    copy_as_version(toy.folder, tmp_path / "toy@2.0", 2)
    text = grid.render_grid()
    assert cells_of(text)["early"] == ["1.00=‡"]
    assert "These have a newer version, which has no run yet: toy@1." in text
    for name in ("early", "weak"):
        first = runfiles.SYSTEMS / name / "runs/1.0/toy@1.jsonl"
        first.with_name("toy@2.jsonl").write_text(first.read_text().replace("@1:", "@2:"))
    cells = cells_of(grid.render_grid())
    assert [cells[name] for name in ("early", "late", "weak")] == [["1.00=‡"], ["-"], ["0.00‡"]]


def test_twenty_systems_and_fifteen_tasks_fit_eighty_columns():
    cells = {f"code-review-graph-{n}": grid._Cell(1.0, (ORACLE,)) for n in range(20)}
    text = grid._grid("typescript", dict.fromkeys(list(TASKS)[:15], cells))
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("1.00†") == 300


@pytest.fixture
def compared(tmp_path):
    toy = Toy(tmp_path, QUERIES)
    counts = {"weak": 4, ODD: 30, "best": 32}
    runs = {name: toy.lines(right_on(range(count))) for name, count in counts.items()}
    return evaluator.compare(runs, dataset=toy.folder)


@pytest.mark.slow
def test_the_paper_table_marks_only_real_differences_and_names_stay_text(compared):
    markdown, latex = compared.to_markdown(), compared.to_latex()
    assert "| a | weak | 0.100 |" in markdown
    assert "| c | best | 0.800ᵃ |" in markdown
    assert "<b>" not in markdown and "Holm's correction over 3 comparisons" in markdown
    assert (
        r"b & {[}x]{*}\textless{}b\textgreater{}\$a\$ \& 5\%\_\#\{\textbackslash{}input\}"
        r"\textasciitilde{}\textasciicircum{}\textbar{}-{}- & 0.750\textsuperscript{a} \\"
    ) in latex.splitlines()
    page = BeautifulSoup(compared._repr_html_(), "html.parser")
    assert [cell.text for cell in page.select("tbody tr")[1]] == ["b", ODD, "0.750ᵃ"]


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(compared, tmp_path):
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{opening}\n{compared.to_latex()}\n\\end{{document}}")
    subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=tmp_path, check=True)


def test_scores_show_themselves_in_a_notebook(toy):
    html = toy.score({ODD: toy.lines(GOLD)}, measures="mrr")._repr_html_()
    page = BeautifulSoup(html, "html.parser")
    assert page.caption.text == f"{ODD} on toy@1.0, 5 queries"
    assert [cell.text for cell in page("td")][:2] == ["mrr", "1.000"]


def test_the_wide_table_has_the_request_and_a_column_a_measure(toy):
    scores = toy.score(toy.run(GOLD[:1]), by="query", measures=["mrr", "success@5"])
    columns = ["query_id", "corpus", "stratum", "name", "status", "mrr", "success@5"]
    rows = scores.to_arrow(wide=True).select(columns).to_pylist()
    assert [list(row.values()) for row in rows[:2]] == [
        ["toy@1:shop:0000", "shop", "unique", "charge", "ok", 1, 1],
        ["toy@1:shop:0001", "shop", "qualified", "add", "missing", 0, 0],
    ]


@pytest.mark.slow
def test_with_a_board_nothing_is_said_or_counted_of_the_others(tmp_path, capsys):
    toy = Toy(tmp_path, QUERIES)
    other = [{"query_id": "symbol-python@1:httpx:0001", "hits": []}]
    runs = {name: toy.lines(right_on(range(n))) + other for name, n in {"a": 5, "b": 12}.items()}
    [found] = evaluator.compare(runs, dataset=toy.folder, board="toy")
    assert found.p_adjusted["mcnemar"] == pytest.approx(2 / 2**7)
    assert capsys.readouterr().err == ""
    with pytest.raises(InputError, match="a, b: no answers to search-python@1"):
        evaluator.compare(runs, board="search-python@1")


@pytest.mark.slow
def test_the_oracle_is_marked_under_its_first_editions_name():
    scores = evaluator.score("serena", "ripgrep", board="callers-typescript@1")
    assert [ORACLE in score.shown.marks for score in scores] == [True, False]


@pytest.mark.parametrize(("board", "has_more"), [("routes-python", True), ("memory-python", False)])
def test_another_measure_is_suggested_only_where_there_is_one(board, has_more):
    text = render_scores(evaluator.score(board=board), "table", None, False)
    assert ("-m adds" in text) == has_more
