"""The older release of each corpus: what a model may remember in place of the pinned one."""

from groundtruth.corpora.corpus import pinned_corpus
from groundtruth.languages.parsed import ParsedCorpus

OLDER = {
    "anyio": "anyio-3.3.4",
    "click-8": "click-7",
    "django": "django-3.1",
    "flask": "flask-2.2.3",
    "httpx": "httpx-0.23.3",
    "pint": "pint-0.18",
    "requests": "requests-2.11.1",
}
"""Both sides are tables of corpora.toml."""


def older_survey(name: str) -> ParsedCorpus:
    return ParsedCorpus(pinned_corpus(OLDER[name]))
