"""The symbol task: where is this name defined?"""

from groundtruth.builders.lookup.symbol_python import PythonStrata
from groundtruth.builders.lookup.symbol_strata import Strata
from groundtruth.builders.question import Question, first_of, within_limits
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.parsed import ParsedCorpus


def questions(parsed: ParsedCorpus, rng: SeededRandom) -> list[Question]:
    strata = PythonStrata(parsed) if parsed.corpus.language == "python" else Strata(parsed)
    ceilings = {
        "unique": (strata.unique, 50),
        "ambiguous": (strata.ambiguous, 15),
        "qualified": (strata.qualified, 75),
        "inherited": (strata.inherited, 40),
        "reexported": (strata.reexported, 20),
        "typo": (strata.typo, 15),
        "absent name": (strata.absent_name, 10),
        "absent method": (strata.absent_method, 15),
    }
    drawn = [
        question
        for purpose, (draw, ceiling) in ceilings.items()
        for question in first_of(draw(rng.branch(purpose)), ceiling)
    ]
    shuffled = rng.shuffled(drawn, lambda question: f"{question.scope} {question.name}")
    return within_limits(shuffled)
