"""In these public sets, each function's docstring is the query for it.

`codesearchnet` has the Python functions of Husain et al. 2019. `advtest` is CodeXGLUE's search set
(Lu et al. 2021), whose code has its names replaced.
"""

from collections import defaultdict

from groundtruth.builders.imported.snippets import Snippets
from groundtruth.builders.question import BuildPlan, CorpusQuestions
from groundtruth.corpora.derived.functions import read_functions


def build(plan: BuildPlan) -> list[CorpusQuestions]:
    [name] = plan.corpora
    corpus, queries = read_functions(name, plan.cases)
    snippets = Snippets(corpus)
    copies: dict[bytes, list[str]] = defaultdict(list)
    for path, code in corpus.files.items():
        copies[code].append(path)
    questions, dropped = [], []
    for path in plan.rng(name).shuffled(queries):
        code, query = corpus.files[path], queries[path]
        if "".join(query.split()) in "".join(code.decode().split()):
            why = "its query is empty, or stands in its code"
            dropped.append({"corpus": name, "path": path, "why": why})
        else:
            questions.append(snippets.ask(query, copies[code], "the docstring's own function"))
    return [CorpusQuestions(snippets, questions, dropped)]
