"""These prompts are all that the model is told. It never learns which system helped."""

import hashlib

from submissions.with_model.models.reply import Message

INSTRUCTIONS = {
    "grounding": """\
Answer a question about one release of a Python library. End with one line in one of these forms.
ANSWER: full.dotted.name(first_parameter, second_parameter)
ANSWER: does not exist
ANSWER: unknown
Name every parameter but self, without types or defaults. For a class, name those of its \
constructor. Say "does not exist" if that release has no such thing, and "unknown" if you are \
not sure.""",
    "codegen": """\
Write a function of one release of a Python library. Keep its signature. It will stand in its own \
file, so it can use what that file imports and defines. Reply with the whole function, in one \
Python code block.""",
}
"""The instructions for each task."""

_CONTEXT = "A search of the library's code returned this.\n\n<context>\n{}\n</context>\n\n"
_SEARCH = """\
You may search the library's code once before you do the task below. Do not do the task now. \
Reply with the search query alone, on one line."""


def answer_prompt(task: str, text: str, context: str) -> list[Message]:
    """With no context it is the control's prompt, so both get the one cached reply."""
    return _conversation(INSTRUCTIONS[task], (_CONTEXT.format(context) if context else "") + text)


def search_prompt(text: str) -> list[Message]:
    return _conversation(_SEARCH, text)


def search_in(reply: str) -> str | None:
    lines = (line.strip(' \t`"') for line in reply.splitlines() if not line.startswith("```"))
    return next(filter(None, lines), None)


def prompts_digest(task: str) -> str:
    return hashlib.sha256((INSTRUCTIONS[task] + _CONTEXT + _SEARCH).encode()).hexdigest()


def _conversation(instructions: str, text: str) -> list[Message]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
