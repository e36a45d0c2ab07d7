"""This module lists the tasks: what each asks, who builds it, and how its answers are scored."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Task:
    name: str
    builder: str | None
    """The builder is a module below builders/. A task whose instances are given has none."""
    question: str
    operation: str
    scored_as: Literal["ranked", "set", "lines", "script", "outcome"]
    headline: str
    strata: dict[str, str]
    """A stratum is a kind of query. This says what each asks, in the order of the boards."""
    stratum_operations: dict[str, str] = field(default_factory=dict)
    """This gives the operation of each stratum, in a task whose strata differ in it."""
    symbol_echoes_question: bool = False
    """If true, a hit with a `symbol` and no lines merely repeats the request."""
    uses_call_graph: bool = False
    """If true, the gold rests on the language's oracle, the program that resolves its calls."""
    answers_are_files: bool = False
    """If true, any hit counts as its file."""
    outside_is_neutral: bool = False
    """If true, a hit outside the corpus is defensible, and so neither right nor wrong."""
    balanced: bool = False
    """If true, strata are grouped by the first word of their names, and the groups weigh alike."""
    has_grep_tokens: bool = True
    """If true, each query records how many tokens grep and cat would read to answer it."""
    pooled: bool = False
    """If true, each query weighs the same, since the corpora are too small for a mean each."""
    timed: bool = False
    """If true, every probe of a script counts, and the headline asks how soon it was right."""
    takes_cases: bool = False
    """If true, the builder reads its queries from the file that is given with --cases."""

    @property
    def needs_model(self) -> bool:
        """This is true if a model's work with a system's help is scored, and not hits."""
        return self.scored_as == "outcome"


TASKS = {
    task.name: task
    for task in [
        Task(
            name="symbol",
            builder="lookup.symbol",
            question="Where is this name defined?",
            operation="find",
            scored_as="ranked",
            headline="success@1",
            strata={
                "unique": "a name that is defined once",
                "nested": "a name defined once, inside a function, an object or a namespace",
                "type": "an interface, a trait or a type alias that is defined once",
                "ambiguous": "a bare name with several definitions, any of which is right",
                "qualified": "a name defined several times, asked with its class or module",
                "crowded": "a name defined six times or more, asked with its class or module",
                "inherited": "a method asked of a subclass that does not define it",
                "reexported": "a name asked of a package that only re-exports it",
                "typo": "a name one edit away from exactly one real name",
                "restyled": "a real name in the other style, such as `getUser` for `get_user`",
                "absent": "a name defined nowhere, or a method asked of a class that lacks it",
            },
            symbol_echoes_question=True,
            has_grep_tokens=False,
        ),
        Task(
            name="definition",
            builder="lookup.definition",
            question="Which definition does this call mean?",
            operation="definition",
            scored_as="ranked",
            headline="success@1",
            strata={
                "unique": "a call of a name that is defined once",
                "nearby": "a plain, `self` or qualified call of a definition in the same file",
                "name": "a plain call, `f()`",
                "self": "a call through `self`, `this` or the like",
                "qualified": "a call through a module or a class",
                "receiver": "a call on a value whose type must be inferred",
            },
            uses_call_graph=True,
        ),
        Task(
            name="read",
            builder="lookup.read",
            question="Show me this function.",
            operation="read",
            scored_as="lines",
            headline="line_f1",
            strata={
                "location_short": "asked by file and line; up to 30 lines",
                "location_long": "asked by file and line; over 30 lines",
                "name_short": "asked by name alone; up to 30 lines",
                "name_long": "asked by name alone; over 30 lines",
            },
        ),
        Task(
            name="callers",
            builder="structure.callers",
            question="Who calls it?",
            operation="callers",
            scored_as="set",
            headline="f1",
            strata={
                "plain": "no call of its name goes elsewhere",
                "other_files": "no call of its name goes elsewhere, and another file calls it",
                "decoys": "some calls of its name provably go elsewhere",
                "unresolved": "decoys, and calls of its name that the oracle cannot resolve",
                "traced": "it has a caller that the tests' trace saw, and the oracle did not",
                "uncalled": "nothing calls it",
            },
            uses_call_graph=True,
        ),
        Task(
            name="callees",
            builder="structure.callees",
            question="What does it call?",
            operation="callees",
            scored_as="set",
            headline="f1",
            strata={
                "unique": "each name that it calls is defined once",
                "ambiguous": "it calls a name that is defined several times",
                "none": "it calls nothing in the corpus",
            },
            outside_is_neutral=True,
            uses_call_graph=True,
        ),
        Task(
            name="impact",
            builder="structure.impact",
            question="What reaches it within two calls?",
            operation="impact",
            scored_as="set",
            headline="f1",
            strata={
                "plain": "no call of a name on the way goes elsewhere",
                "decoys": "some call of a name on the way provably goes elsewhere",
            },
            uses_call_graph=True,
        ),
        Task(
            name="subclasses",
            builder="structure.subclasses",
            question="Which classes inherit directly from it?",
            operation="subclasses",
            scored_as="set",
            headline="f1",
            strata={
                "same_file": "all its subclasses are in its own file",
                "other_files": "some are in other files",
                "none": "it has no subclass",
            },
        ),
        Task(
            name="importers",
            builder="structure.importers",
            question="Which files import this module?",
            operation="importers",
            scored_as="set",
            headline="f1",
            strata={
                "absolute": "no import is relative, aliased or inside a function",
                "relative": "some import is relative",
                "aliased": "some import gives it another name",
                "in_function": "some import is inside a function",
            },
            answers_are_files=True,
        ),
        Task(
            name="returns",
            builder="structure.returns",
            question="Which class does this function return?",
            operation="returns",
            scored_as="set",
            headline="f1",
            strata={
                "annotated": "its annotation names the class",
                "inferred": "it has no annotation",
            },
        ),
        Task(
            name="routes",
            builder="structure.routes",
            question="Which handler does this HTTP call reach?",
            operation="handler",
            scored_as="ranked",
            headline="success@1",
            strata={
                "same_name": "the client's function has the handler's name",
                "other_name": "the two names differ",
            },
        ),
        Task(
            name="search",
            builder="search.search",
            question="Which code does this sentence describe?",
            operation="search",
            scored_as="ranked",
            headline="ndcg@10",
            strata={
                "low_overlap": "the target holds under a third of the query's terms",
                "some_overlap": "it holds from one third to under two thirds",
                "high_overlap": "it holds two thirds or more",
            },
            has_grep_tokens=False,
        ),
        Task(
            name="multihop",
            builder="search.multihop",
            question="Which definitions, in two files, does this question need?",
            operation="search",
            scored_as="ranked",
            headline="all_found@10",
            strata={
                "both_described": "a function and one that it calls, each by its description",
                "calls": "a described function, and its only callee in another file",
                "inherits": "a described class, and its base in another file",
                "cross_package": "code in httpx, and what it calls in httpcore (version 1 only)",
            },
            uses_call_graph=True,
            has_grep_tokens=False,
        ),
        Task(
            name="nearmiss",
            builder="search.nearmiss",
            question="Which of these look-alikes is meant?",
            operation="search",
            scored_as="ranked",
            headline="discrimination",
            strata={
                "other_class": "a method whose name other classes use too",
                "test_or_mock": "the real code, against its tests and their doubles",
                "sync_async": "one of a sync and an async twin",
                "other_release": "one of two releases that stand side by side",
            },
            has_grep_tokens=False,
        ),
        Task(
            name="locate",
            builder="imported.locate",
            question="What must change to fix this real issue?",
            operation="search",
            scored_as="ranked",
            headline="recall@10",
            strata={
                "names_function": "the issue names a function or class that the fix changed",
                "names_file": "it names a changed file, but no changed definition",
                "names_neither": "it names neither",
            },
            has_grep_tokens=False,
            pooled=True,
        ),
        Task(
            name="replay",
            builder="imported.replay",
            question="Does it now answer the cases that you logged?",
            operation="search",
            scored_as="ranked",
            headline="success@1",
            strata={
                "question": "asked in words",
                "name": "asked by a name",
            },
            stratum_operations={"question": "search", "name": "find"},
            takes_cases=True,
            has_grep_tokens=False,
        ),
        Task(
            name="freshness",
            builder="edits.freshness",
            question="Is it right after an edit, and how soon?",
            operation="refresh",
            scored_as="script",
            headline="right_in_1s",
            strata={
                "added": "a function that was just added",
                "renamed": "the new name of a function, or its old one",
                "moved": "a function that is now in another file",
                "deleted": "a function that was just deleted",
                "shifted": "a function that is now 60 lines lower",
                "bystander": "a function that stayed where it was",
            },
            has_grep_tokens=False,
            pooled=True,
            timed=True,
        ),
        Task(
            name="freshness-callers",
            builder="edits.freshness",
            question="Are its callers right after an edit, and how soon?",
            operation="refresh",
            scored_as="script",
            headline="right_in_1s",
            strata={
                "call_added": "the callers of a function that another file now calls once more",
                "call_removed": "the callers of a function that has lost one in another file",
                "bystander_callers": "another function's callers, in files that were not touched",
            },
            stratum_operations=dict.fromkeys(
                ["call_added", "call_removed", "bystander_callers"], "callers"
            ),
            has_grep_tokens=False,
            pooled=True,
            timed=True,
        ),
        Task(
            name="upgrade",
            builder="edits.upgrade",
            question="Is it right after the code moves to a later release, and how soon?",
            operation="refresh",
            scored_as="script",
            headline="right_in_1s",
            strata={
                "removed": "a name that the new release no longer defines",
                "added": "a name that only the new release defines",
                "moved": "a definition that is now in another file, or 60 lines or more away",
                "unchanged": "a definition with the same text and place in both",
            },
            has_grep_tokens=False,
            pooled=True,
            timed=True,
        ),
        Task(
            name="gate",
            builder="edits.gate",
            question="Does it stop a breaking edit and allow a safe one?",
            operation="edit",
            scored_as="script",
            headline="balanced_accuracy",
            strata={
                "breaking_delete": "deleting a function with many callers",
                "breaking_signature": "giving such a function a new required parameter",
                "harmless_delete": "deleting a function that nothing uses",
                "harmless_signature": "giving such a function a new required parameter",
            },
            balanced=True,
            uses_call_graph=True,
            has_grep_tokens=False,
            pooled=True,
        ),
        Task(
            name="memory",
            builder="edits.memory",
            question="Does a note survive a restart, and expire when false?",
            operation="recall",
            scored_as="script",
            headline="correctness",
            strata={
                "by_key": "a note asked for by its key, after a restart",
                "by_question": "a note asked for by a question, after a restart",
                "survives": "a note whose file has had an unrelated edit",
                "expires": "a note whose code is deleted, to be withheld or flagged",
            },
            has_grep_tokens=False,
        ),
        Task(
            name="grounding",
            builder="with_model.grounding",
            question="With its context, does a model get the API right?",
            operation="search",
            scored_as="outcome",
            headline="correctness",
            strata={
                "described": "the name and parameters of what a sentence describes",
                "unchanged": "the parameters of a name that an older release had alike",
                "changed": "the parameters of a name that took others in the older release",
                "added": "the parameters of a name that the older release lacked",
                "removed": "the parameters of a name that only the older release had",
            },
            has_grep_tokens=False,
        ),
        Task(
            name="codegen",
            builder="with_model.codegen",
            question="With its context, does a model write code that passes the tests?",
            operation="search",
            scored_as="outcome",
            headline="pass_rate",
            strata={
                "well_known": "a function of a popular library, much as it was years before",
                "niche": "a function of a library that is seldom written about",
                "version_specific": "a function that is new, or uses what it did not use before",
            },
            has_grep_tokens=False,
        ),
        Task(
            name="agent",
            builder=None,
            question="Does an agent with this tool fix more real issues?",
            operation="search",
            scored_as="outcome",
            headline="resolved",
            strata={},
            has_grep_tokens=False,
            pooled=True,
        ),
    ]
}

_FIRST_RULES = {
    "freshness": replace(
        TASKS["freshness"],
        headline="correctness",
        strata={
            name: asks
            for task in ("freshness", "freshness-callers")
            for name, asks in TASKS[task].strata.items()
            if not name.startswith("bystander")
        }
        | {
            "bystander": "a function beside the edit that stayed where it was",
            "bystander_callers": "its callers in files that the edit did not touch",
        },
        pooled=False,
        timed=False,
    ),
    "upgrade": replace(
        TASKS["upgrade"],
        question="Is it right after the code moves to its next release?",
        headline="correctness",
        strata={name: asks for name, asks in TASKS["upgrade"].strata.items() if name != "moved"},
        balanced=True,
        timed=False,
    ),
}
"""These tasks were first scored by other rules, which their datasets of that time keep."""


def task_of(name: str, strata: Collection[str]) -> Task:
    """Return a dataset's task. The strata in its manifest say which rules it was built for."""
    first = _FIRST_RULES.get(name)
    return first if first and set(strata) == set(first.strata) else TASKS[name]
