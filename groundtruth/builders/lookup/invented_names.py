"""These functions make names that a corpus lacks: misspelt, restyled or invented."""

import re
import string
from collections import Counter
from collections.abc import Iterator

from groundtruth.errors import needs_extra
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.source import Definition

with needs_extra("build"):
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

_SHORTEST_TO_MISSPELL = 6
_LAST_WORD = re.compile(r"(?<=[a-z]_)[a-z]{3,}$|(?<=[a-z])[A-Z][a-z]{2,}$")
_SNAKE_CASE = re.compile(r"[a-z]{2,}(_[a-z]{2,})+")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+([A-Z][a-z]+)+")


def near(name: str, others: list[str], edits: int) -> list[str]:
    """Return the `others` within so many insertions, deletions, substitutions or swaps of it."""
    found = process.extract(name, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [other for other, _, _ in found]


def typos(
    parsed: ParsedCorpus, targets: list[Definition], rng: SeededRandom
) -> Iterator[tuple[str, Definition]]:
    """Yield misspelt names, each one edit from its target's and from no other word, case aside."""
    words = list({word.lower() for word in parsed.words})
    spellings = Counter(name.lower() for name in parsed.variables | parsed.by_name.keys())
    for target in targets:
        name = target.name
        # Only inner letters change, since a prefix search would find a name with a changed end.
        places = [n for n in range(1, len(name) - 1) if name[n] in string.ascii_lowercase]
        if len(name) < _SHORTEST_TO_MISSPELL or not places or spellings[name.lower()] > 1:
            continue
        place = rng.pick(places, f"place {name}")
        letter = rng.pick(string.ascii_lowercase, f"letter {name}")
        mistake = rng.pick(["", letter, letter + name[place]], f"edit {name}")
        typo = name[:place] + mistake + name[place + 1 :]
        if typo not in name and near(typo.lower(), words, 1) == [name.lower()]:
            yield typo, target


def restylings(parsed: ParsedCorpus, targets: list[Definition]) -> Iterator[tuple[str, Definition]]:
    """Yield `get_user` as `getUser` and the reverse, if no other word of the corpus is as like."""
    spellings = Counter(map(_folded, parsed.words))
    folded = list({_folded(name) for name in parsed.variables | parsed.by_name.keys()})
    for target in targets:
        name = target.name
        if spellings[_folded(name)] > 1 or len(near(_folded(name), folded, 1)) > 1:
            continue
        if _SNAKE_CASE.fullmatch(name):
            yield re.sub(r"_(.)", lambda letter: letter[1].upper(), name), target
        elif _CAMEL_CASE.fullmatch(name):
            yield re.sub(r"\B(?=[A-Z])", "_", name).lower(), target


def inventions(parsed: ParsedCorpus, rng: SeededRandom) -> Iterator[tuple[str, Definition]]:
    """Yield real names with the last word of another, each far from every word of the corpus."""
    words = list({_folded(word) for word in parsed.words})
    originals = {
        d.name: (d, last)
        for d in parsed.definitions
        if not parsed.is_test(d) and (last := _LAST_WORD.search(d.name))
    }
    endings = sorted({last[0] for _, last in originals.values()})
    by_case = {upper: [e for e in endings if e.istitle() == upper] for upper in (False, True)}
    for name in rng.shuffled(originals):
        original, last = originals[name]
        stem = name[: last.start()]
        ending = rng.pick(by_case[last[0].istitle()], name)
        folded = _folded(stem + ending)
        if (
            ending.lower() not in stem.lower()
            and not near(folded, words, max(2, len(folded) // 4))
            and not any(folded in word for word in words)
        ):
            words.append(folded)
            yield stem + ending, original


def _folded(name: str) -> str:
    return name.lower().replace("_", "")
