"""A run as a TREC file."""

import pytest

import evaluator
from tests.evaluator.toy import CART, PAY, at


def documents(toy, hits):
    text = evaluator.to_trec(toy.run([hits]), dataset=toy.folder)
    return [line.split()[2] for line in text.splitlines()]


def test_hits_become_symbols_and_one_that_names_none_keeps_its_rank(toy):
    hits = [at(PAY, 18), at(PAY, 19), at("my notes.md"), at(PAY, 5, 15)]
    wanted = [f"{PAY}::add", "my%20notes.md::<hit-3>", f"{PAY}::charge"]
    assert documents(toy, hits) == wanted


def test_a_window_gives_its_main_owner_first_and_is_warned_of(toy, capsys):
    assert documents(toy, [at(CART, 64, 100)]) == [f"{CART}::checkout", f"{CART}::load"]
    assert "2 of 2 documents come from windows" in capsys.readouterr().err


@pytest.mark.slow
def test_ir_measures_reads_the_file_whatever_the_run_is_called(toy):
    import ir_measures

    run = {toy.ids[0]: [f"{PAY}::add", "a b\nc.py::f", f"{PAY}::charge"]}
    text = evaluator.to_trec({"my run\n2": run}, dataset=toy.folder)
    assert text.splitlines()[1] == f"{toy.ids[0]} Q0 a%20b%0Ac.py::f 2 2 my%20run%0A2"
    (file := toy.home / "run.trec").write_text(text)
    qrels = {toy.ids[0]: {f"{PAY}::charge": 1}}
    theirs = ir_measures.RR.calc_aggregate(qrels, ir_measures.read_trec_run(str(file)))
    [ours] = toy.score(file, measures="RR", only_answered=True)
    assert [theirs, ours.measures["mrr"].value] == pytest.approx([1 / 3, 1 / 3])
