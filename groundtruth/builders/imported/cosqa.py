"""search-cosqa: web queries, each paired with a function by the annotators of Huang et al. 2021."""

from collections.abc import Iterator

from groundtruth.builders.imported.snippets import Snippets
from groundtruth.builders.question import Order, Part
from groundtruth.corpora.derived import cosqa
from groundtruth.host.records import read_records


def parts(order: Order) -> Iterator[Part]:
    records = read_records(order.cases or cosqa.queries_file(), ["doc", "retrieval_idx"])
    snippets = Snippets(cosqa.derive())
    questions = []
    for record in records:
        path = cosqa.path_of(record.get("retrieval_idx"))
        if path not in snippets.files:
            raise record.refuse(
                "its retrieval_idx is not the number of a CoSQA snippet. Give one of the "
                "cosqa-retrieval files, or leave out --cases."
            )
        questions.append(snippets.ask(record.text("doc"), [path], "CoSQA's label"))
    yield Part(snippets, order.rng("cosqa").shuffled(questions, lambda q: q.text or ""))
