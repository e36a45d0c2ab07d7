"""A small search dataset, runs of it, and scripted judges whose verdicts are known beforehand.

Each function returns a fruit that no other names, and its query asks for that fruit.
"""

import json
import re

import groundtruth
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from submissions.with_model.models.reply import ModelReply
from tests.evaluator.toy import write_lines

FRUITS = """apple apricot banana cherry coconut damson elderberry grape guava kiwi lemon lychee
mango melon nectarine olive orange papaya peach pear plum quince raisin tomato""".split()  # noqa: SIM905
CRITERIA = ("relevance", "completeness", "specificity", "faithfulness")
FUNCTION = '''def crate_{number}(count):
    """Return the price that the grocer charges for one ripe {fruit} at the market."""
    stock = "{fruit}"
    total = count * {number}
    return stock, total


'''


class Shop:
    def __init__(self, home):
        (home / "grocer").mkdir()
        code = "".join(FUNCTION.format(number=n, fruit=fruit) for n, fruit in enumerate(FRUITS))
        (home / "grocer/crates.py").write_text(code)
        self.folder = home / "dataset"
        write_contents(build_from_folder("search", home / "grocer"), self.folder)
        self.dataset = groundtruth.load(self.folder)
        rows = self.dataset.queries.to_pylist()
        self.wanted = {row["query_id"]: FRUITS.index(fruit_in(row["text"])) for row in rows}

    def run(self, path, answer):
        """`answer` gives, for the number of the wanted crate, hits or a whole line or None."""
        answers = {query_id: answer(number) for query_id, number in self.wanted.items()}
        lines = [
            {"query_id": query_id} | (given if isinstance(given, dict) else {"hits": given})
            for query_id, given in answers.items()
            if given is not None
        ]
        return write_lines(path, lines)


def crates(*numbers):
    return [{"symbol_id": f"crates.py::crate_{number % len(FRUITS)}"} for number in numbers]


def fruit_in(text):
    return next(word for word in re.findall(r"\w+", text) if word in FRUITS)


def read(request):
    """The fenced parts of a request, by title, and the keys that its schema asks for."""
    parts = re.findall(
        r"^(\w+):\n(`{3,})\n(.*?)\n\2$", request["messages"][1]["content"], re.M | re.S
    )
    keys = list(request["response_format"]["json_schema"]["schema"]["properties"])
    return {title: text for title, _, text in parts}, keys


def sound(request):
    """Right about everything. The wanted fruit scores 3 if it comes first, and 2 if later."""
    parts, keys = read(request)
    wanted = fruit_in(parts.get("Question") or parts["Claims"])

    def score(text):
        named = [word for word in re.findall(r"\w+", text) if word in FRUITS]
        return 3 if named[:1] == [wanted] else 2 if wanted in named else 0

    if keys == ["relevant"]:
        return json.dumps({"relevant": score(parts["Passage"]) > 0})
    if keys == ["claims"]:
        return json.dumps(
            {"claims": [f"It stocks {wanted}.", f"It prices {wanted}.", "It counts."]}
        )
    if "Claims" in parts:
        found = score(parts["Context"]) > 0
        return json.dumps({"claim_1": found, "claim_2": found, "claim_3": True})
    return json.dumps({key: dict.fromkeys(CRITERIA, score(parts[key])) for key in keys})


def unless(key, reply, when=""):
    """The sound judge, but for requests that ask for this key and hold this text."""

    def judge(request):
        parts, keys = read(request)
        chosen = key in keys and re.search(when, "\n".join(parts.values()), re.S)
        return reply if chosen else sound(request)

    return judge


class Direct:
    """Stands in for the provider, since hundreds of requests through the library take seconds."""

    def __init__(self, judge):
        self.judge, self.requests = judge, []

    def send(self, request):
        self.requests.append(request)
        if isinstance(reply := self.judge(request), Exception):
            raise reply
        if isinstance(reply, ModelReply):
            return reply
        return ModelReply(reply, input_tokens=100, output_tokens=10)
