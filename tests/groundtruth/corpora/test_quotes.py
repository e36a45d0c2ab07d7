"""Sentences out of docstrings and docs, and released references to them."""

import json
import re
from textwrap import dedent

import pytest

import groundtruth
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.corpora.quoting.quotes import fill
from groundtruth.corpora.quoting.reference_docs import entries
from groundtruth.errors import InputError

QUOTING = [
    groundtruth.load(f"{task}-python{twin}")
    for task in ("search", "multihop", "nearmiss")
    for twin in ("", "-dev")
]
DOCS = """\
    .. module:: shop.tills

    .. class:: Till(drawer)

        .. versionadded:: 2.0

        Holds the day's takings. It locks.

        .. method:: ring()
        .. method:: aring()

            *Asynchronous version*: ``aring()``

            Adds up a :class:`~shop.Basket`.

    .. method:: empty()

    Takes the cash out.

    .. currentmodule:: shop.stock

    .. function:: count()

    Shelves
    =======

    Not about counting.
    """


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Ring it\nup. Then pay.", "Ring it up."),
        ("Ring it up\n\nThen pay.", "Ring it up."),
        ("Ring it up\n:param till: Which.", "Ring it up."),
        ("Ring it up\nArgs:\n    till: Which.", "Ring it up."),
        ("Weigh fruit, e.g. Apples, at 1.5 kg. Pay.", "Weigh fruit, e.g. Apples, at 1.5 kg."),
        ("Weigh it (or not. Who knows) today. Pay.", "Weigh it (or not. Who knows) today."),
        ("Use :meth:`~a.B.ring` or :ref:`the till <t>`.", "Use ring or the till."),
        ("Add ``Item``\\s, *all* of `them <https://a.example>`_.", "Add Items, all of them."),
        ("Pass ``*args`` and ``**options`` on.", "Pass *args and **options on."),
        ('"Ring it up.', "Ring it up."),
        ("Call it like this::\n\n    ring()", ""),
        (":param till: Which.", ""),
    ],
)
def test_the_first_sentence_is_plain_text(text, sentence):
    assert first_sentence(text) == sentence


def test_docs_give_each_directive_its_module_class_and_sentence():
    assert list(entries(dedent(DOCS).encode())) == [
        (3, "shop.tills", "Till", "Holds the day's takings."),
        (9, "shop.tills", "Till.ring", "Adds up a Basket."),
        (10, "shop.tills", "Till.aring", "Adds up a Basket."),
        (16, "shop.tills", "Till.empty", "Takes the cash out."),
        (22, "shop.stock", "count", ""),
    ]


@pytest.mark.parametrize(
    "dataset", [*QUOTING, groundtruth.load("multihop-python@1")], ids=lambda dataset: dataset.id
)
def test_a_release_holds_only_our_own_words(dataset):
    frame = re.compile(
        r"\{\}( The a?sync version\.| In class \w+\.| In click [\d.]+\.)?"
        r"( Find that (code|class), .*)?"
    )
    for query in dataset.stored_queries.to_pylist():
        if query["quote"]:
            assert query["text"] is None
            assert frame.fullmatch(json.loads(query["quote"])[0])
        else:
            assert re.fullmatch(
                r"Find \S+ in httpx, and what it calls in httpcore\.", query["text"]
            )
    # Reasons are fixed phrases. Quoted ones would be as many as the queries.
    assert len(set(dataset.gold["why"].to_pylist())) < 30


@pytest.mark.parametrize("reference", ['["{}", "no.py:1"]', '["{}"]', "7", "[", '["{}", 3]'])
@pytest.mark.slow
@pytest.mark.network
def test_a_reference_to_nothing_is_refused(reference):
    corpus = groundtruth.load("search-python-dev").manifest.corpora[0]
    with pytest.raises(InputError, match="points at no description"):
        fill(corpus, [reference])
