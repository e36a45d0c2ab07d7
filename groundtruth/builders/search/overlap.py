"""Return the share of a query's words that its target holds tells lexical search from semantic."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ions?|ings?|ers?|ed|es|ly|(?<!s)s|e|y|ies|ied)$")
_STOP_WORDS = """
    a about all also an and any are as at be been being but by can do does each for from given has
    have if in into is it its may no not of on one only or other return returns self should so such
    than that the their them then there these this those to use used uses using was we were what
    when where whether which while will with would you your
"""
_STOPS = frozenset(_STOP_WORDS.split())


def words(text: str) -> list[str]:
    """Return the words of the text in lower case, with identifiers split."""
    return [word.lower() for word in _WORD.findall(text)]


def terms(text: str) -> frozenset[str]:
    """Return the words that carry meaning, without their endings.

    The rule is our own, since a stemmer's next release could move a released query's stratum.
    """
    return frozenset(_ENDING.sub("", word) for word in words(text) if word not in _STOPS)


def overlap(query: str, source: str) -> float:
    """Return the share of the query's terms that the source holds."""
    asked = terms(query)
    return len(asked & terms(source)) / len(asked) if asked else 0.0


def overlap_stratum(query: str, source: str) -> str:
    share = overlap(query, source)
    return "low_overlap" if share < 1 / 3 else "some_overlap" if share < 2 / 3 else "high_overlap"
