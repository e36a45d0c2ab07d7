"""Names that a corpus does not hold: slips of the keyboard, and plausible inventions."""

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


def near(name: str, others: list[str], edits: int) -> list[str]:
    """Those of `others` within so many insertions, deletions, substitutions or swaps."""
    found = process.extract(name, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [other for other, _, _ in found]


def typos(
    parsed: ParsedCorpus, targets: list[Definition], rng: SeededRandom
) -> Iterator[tuple[str, Definition]]:
    """Misspelt targets, each one edit from its own name and from no other word, case aside."""
    words = list({word.lower() for word in parsed.words})
    spellings = Counter(name.lower() for name in parsed.variables | parsed.by_name.keys())
    for target in targets:
        name = target.name
        # Inner letters only: with an end cut off or added to, a prefix search would do.
        places = [n for n in range(1, len(name) - 1) if name[n] in string.ascii_lowercase]
        if len(name) < _SHORTEST_TO_MISSPELL or not places or spellings[name.lower()] > 1:
            continue
        place = rng.pick(places, f"place {name}")
        letter = rng.pick(string.ascii_lowercase, f"letter {name}")
        slip = rng.pick(["", letter, letter + name[place]], f"edit {name}")
        typo = name[:place] + slip + name[place + 1 :]
        if typo not in name and near(typo.lower(), words, 1) == [name.lower()]:
            yield typo, target


def inventions(parsed: ParsedCorpus, rng: SeededRandom) -> Iterator[tuple[str, Definition]]:
    """Real names given the last word of another, each far from every word of the corpus."""
    words = list({_folded(word) for word in parsed.words})
    models = {
        d.name: (d, last)
        for d in parsed.definitions
        if not parsed.is_test(d) and (last := _LAST_WORD.search(d.name))
    }
    endings = sorted({last[0] for _, last in models.values()})
    by_case = {upper: [e for e in endings if e.istitle() == upper] for upper in (False, True)}
    for name in rng.shuffled(models):
        model, last = models[name]
        stem = name[: last.start()]
        ending = rng.pick(by_case[last[0].istitle()], name)
        folded = _folded(stem + ending)
        if (
            ending.lower() not in stem.lower()
            and not near(folded, words, max(2, len(folded) // 4))
            and not any(folded in word for word in words)
        ):
            words.append(folded)
            yield stem + ending, model


def _folded(name: str) -> str:
    return name.lower().replace("_", "")
