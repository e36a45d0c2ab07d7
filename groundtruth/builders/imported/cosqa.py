"""CoSQA has web queries, each paired with a function by the annotators of Huang et al. 2021."""

from collections.abc import Iterator

from groundtruth.builders.imported.snippets import Snippets
from groundtruth.builders.question import BuildPlan, CorpusQuestions
from groundtruth.corpora.derived import cosqa
from groundtruth.host.records import read_records


def build(plan: BuildPlan) -> Iterator[CorpusQuestions]:
    records = read_records(plan.cases or cosqa.queries_file(), ["doc", "retrieval_idx"])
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
    yield CorpusQuestions(snippets, plan.rng("cosqa").shuffled(questions, lambda q: q.text or ""))
