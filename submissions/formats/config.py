"""A system.toml says what a system is, and how to install, index and ask it."""

import re
import shlex
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    model_validator,
)

from groundtruth.languages import LANGUAGES
from groundtruth.tasks import TASKS

_MOST_CHARACTERS = 10_000
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|\\.""")


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"is not a regular expression ({error}). Correct it") from error
    return pattern


def _shaped(pattern: str, remedy: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"cannot be {text!r}. {remedy}")
        return text

    return AfterValidator(check)


def _is_short(text: str) -> str:
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(
            f"has {len(text):,} characters, but the limit is {_MOST_CHARACTERS:,}. Shorten it"
        )
    return text


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_words(command: Any) -> Any:
    """Split a command as a shell would. Placeholders are filled later, so each stays one word."""
    if not isinstance(command, str):
        return command
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ValueError(f"cannot be split into words ({error}). Write it as a list") from error
    unquoted = _QUOTED.sub("_", command)
    if syntax := re.search(r"[|&;<>`]+|\$[\w({]+|^\s*\w+=|(?<!\S)~", unquoted):
        raise ValueError(
            f"holds {syntax[0].strip()!r}, but no shell runs it. "
            'Quote that word, or write ["sh", "-c", "..."]'
        )
    return words


def _as_commands(commands: Any) -> Any:
    commands = _as_list(commands)
    if len(commands) > 1 and any(isinstance(c, str) and len(c.split()) < 2 for c in commands):
        raise ValueError('could be one command or several. Give each a list, as in [["make", "a"]]')
    return commands


class _OneOrMany:
    """This tells the JSON Schema that one item may stand in place of the list."""

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> Any:
        many = handler(core)
        return {"anyOf": [many, many["items"]]}


T = TypeVar("T")
Many = Annotated[list[T], BeforeValidator(_as_list), _OneOrMany()]
Prose = Annotated[str, AfterValidator(_is_short)]
Regex = Annotated[str, AfterValidator(_compiles)]
Command = Annotated[list[str], Field(min_length=1), BeforeValidator(_as_words), _OneOrMany()]
Word = Annotated[str, _shaped(r"[A-Za-z0-9][\w.+-]*", "Use letters, digits and . _ + - only")]
Sha256 = Annotated[str, _shaped(r"[0-9a-f]{64}", "Give 64 hexadecimal digits, in lower case")]
PypiPin = Annotated[str, _shaped(r"\w[\w.,\[\]-]*==[\w.!+-]+|/.+", "Pin it as NAME==VERSION")]
NpmPin = Annotated[str, _shaped(r"@?\w[\w./-]*@\d+\.\d+\.\d+\S*|/.+", "Pin it as NAME@1.2.3")]
OPERATIONS = [*dict.fromkeys(task.operation for task in TASKS.values()), "remember"]
OperationName = Annotated[str, _shaped("|".join(OPERATIONS), f"Use {', '.join(OPERATIONS)}")]
_LANGUAGES = [*LANGUAGES, "any"]
LanguageName = Annotated[str, _shaped("|".join(_LANGUAGES), f"Use {', '.join(_LANGUAGES)}")]
_ORACLES_OF = {name: {one.oracle, one.in_edition(1).oracle} for name, one in LANGUAGES.items()}
_ORACLES = [oracle for oracles in _ORACLES_OF.values() for oracle in sorted(oracles)]
OracleName = Annotated[str, _shaped("|".join(_ORACLES), f"Use {', '.join(_ORACLES)}")]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
THROUGH = {"definition": "callees", "impact": "callers"}
"""The operations that can be answered through another one. chains.py says how."""
OF_LANGUAGE_SERVERS = (
    "find",
    "definition",
    "callers",
    "callees",
    "impact",
    "subclasses",
    "refresh",
)
"""The operations that the lsp transport offers with no table of their own."""


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Program(Table):
    get: str
    """How to get it, said to a user who lacks it."""
    version: Regex | None = None
    """What the output of `--version` must hold."""


class Download(Table):
    name: Word
    """An archive is unpacked into {environment}/NAME; any other file becomes the program NAME."""
    url: str
    """Where to fetch it."""
    sha256: Sha256
    """The hash that the download must have."""


class ModelFiles(Table):
    repo: str
    """A Hugging Face repository; its files go to {environment}/models/REPO."""
    revision: str
    """The commit to fetch."""
    files: Many[str]
    """The files to fetch."""


Commands = Annotated[list[Command], BeforeValidator(_as_commands), _OneOrMany()]


class Install(Table):
    python: Annotated[str, _shaped(r"3\.\d+", "Write it as 3.12")] | None = None
    """The version for its environment, found on the PATH. By default, the running one."""
    pypi: Many[PypiPin] = []
    """Exact pins, such as `ty==1.5.0`, or absolute paths."""
    npm: Many[NpmPin] = []
    """Exact pins, such as `tool@1.2.3`, or absolute paths. Their install scripts are not run."""
    downloads: Many[Download] = []
    """Archives and programs to fetch."""
    models: Many[ModelFiles] = []
    """Files to fetch from the Hugging Face Hub."""
    programs: dict[Word, Program] = {}
    """What must already be on the PATH."""
    commands: Commands = []
    """Run last, once, in the environment's folder, with the network."""


class Call(Table):
    """A call is a command to run, or a tool of the server to call."""

    command: Command | None = None
    """The command to run."""
    tool: str | None = None
    """The server's tool to call. For a language server, it is the name of a request."""
    arguments: dict[str, Any] = {}
    """The arguments of `tool`."""


class IndexStep(Call):
    error: Regex | None = None
    """Output that means failure, whatever the exit code."""
    until: Regex | None = None
    """Repeat the step, ever less often, until its output holds this."""
    capture: dict[str, Regex] = {}
    """New placeholders, each the first group of a pattern in the output."""
    warm: Regex | None = None
    """Output that means that it reused work kept in {cache}, so that its time is not reported."""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.command is None) == (self.tool is None):
            raise ValueError("needs either `command` or `tool`. Give exactly one")
        return self


class Server(Table):
    transport: Literal["mcp", "mcp-http", "lsp", "jsonl", "command"]
    """How the runner talks to the tool."""
    command: Command | None = None
    """The command that starts the server."""
    url: str | None = None
    """For mcp-http: the server's address."""
    headers: dict[str, str] = {}
    """For mcp-http: the headers of each request."""
    exit_codes: Many[int] = [0]
    """For the command transport: the codes of a call that worked."""
    ids: bool = False
    """For jsonl: each request has an `id`, and its reply is the line that repeats it."""
    initialization_options: dict[str, Any] = {}
    """For lsp: the server's own options, sent with `initialize`."""
    configuration: dict[str, Any] = {}
    """For lsp: the settings that an editor would hold for the server, by section."""
    ready: Regex | None = None
    """For lsp: a message by which the server says that it has loaded, if it reports no progress."""
    open: Many[str] | None = None
    """For lsp: patterns for the files to keep open. By default, one source file."""


class LookUp(Call):
    pattern: Regex
    """One definition in the reply, with groups id and path, and if it can, symbol and line."""
    empty: Regex | None = None
    """A reply that means "nothing found"."""
    error: Regex | None = None
    """A reply that means failure, even with a success code."""


class Operation(Call):
    in_class: Call | None = None
    """Where the scope is a class: more arguments, or another tool or command with its own."""
    in_module: Call | None = None
    """The same, where the scope is a module or package."""
    through: Literal["callees", "callers"] | None = None
    """For a tool with no such call: definition through callees, or impact through callers."""
    max_characters: Annotated[int, Field(gt=0)] | None = None
    """The longest {text} or {words} that the tool takes. A longer one is cut after a word."""
    line_base: Literal[0, 1] = 1
    """The number that the tool gives a file's first line. For a language server it is 0."""
    results: Many[str] = []
    """Where a JSON reply keeps its hits, as dotted keys. By default, anywhere."""
    pattern: Regex | None = None
    """One hit of a prose reply, with groups path, line, end_line, symbol, owner and kind."""
    prose: bool = False
    """For search: it explains, and need name no place. `evaluator judge` reads such replies."""
    skip_kinds: Many[str] = []
    """Kinds of hit that are not definitions, such as variables and imports."""
    empty: Regex | None = None
    """A reply that means "nothing found"."""
    error: Regex | None = None
    """A reply that means failure, even with a success code."""
    reindex: bool = False
    """For refresh: run the index steps again, after any `command` and before any `tool`."""
    restart: bool = False
    """For refresh: stop the server first, and start it afterwards."""
    at_start: Call | None = None
    """For refresh: a tool to call whenever the server has started, such as one that watches."""
    refusal: Regex | None = None
    """For edit: a reply that declines it, and so is no error even if it comes as one."""
    approval: Regex | None = None
    """For edit, if the tool only checks it: a reply that allows it, so that it counts as made."""
    to_delete: Call | None = None
    """For edit, where it is a deletion: more arguments, or another tool or command with its own."""
    by: Many[Literal["key", "question"]] = ["key", "question"]
    """For recall: what the tool can find a note by."""
    with_key: Call | None = None
    """For recall, where the key is given: more arguments, or another tool or command."""
    stale: Regex | None = None
    """For recall: what marks a note as out of date."""


class InLanguage(Table):
    """A [languages.NAME] table holds what is added for corpora in that language."""

    settings: dict[str, str] = {}
    """More placeholders, or other values for them."""
    env: dict[str, str] = {}
    """More environment variables."""
    programs: dict[Word, Program] = {}
    """More programs that must be on the PATH."""
    commands: Commands = []
    """More commands for [install]. The language then has an environment of its own."""


class Limits(Table):
    query_seconds: Seconds = 60
    """How long one query may take."""
    index_seconds: Seconds = 1800
    """How long the index of one corpus may take."""
    ready_seconds: Seconds = 15
    """How long a started tool may go on finding nothing before its index counts as empty."""
    reply_bytes: Annotated[int, Field(gt=0)] = 16_000_000
    """The size of the longest reply that is read."""
    stop_early: bool = True
    """In a script, stop polling once the answers have settled. Otherwise go on to the deadline."""


class SystemConfig(Table):
    """The keys of system.toml describe a system, and say how to run it."""

    format: Literal[1]
    """The version of this file's format."""
    version: Word
    """The tool's version, under which its runs are kept."""
    title: Prose | None = None
    """The name that the site shows. By default, the folder's."""
    description: Prose = ""
    """A sentence on what the tool is."""
    homepage: Prose | None = None
    """The tool's web address."""
    licence: Prose | None = None
    """The tool's licence, as an SPDX identifier such as `MIT`."""
    submitter: Prose | None = None
    """Who made this entry and its runs."""
    by_maker: bool | None = None
    """Whether the submitter makes the tool."""
    tuned_on: Prose | None = None
    """What the calls and settings were chosen on."""
    tuned_on_ranked: Many[Word] = []
    """The ranked datasets among those, by name. Its runs of them are marked."""
    note: Prose | None = None
    """The submitter's own words, shown as theirs."""
    baseline: bool = False
    """One of the benchmark's own plain systems, not a product."""
    hosted: bool = False
    """It needs the network, for a service or a licence check, and is given it."""
    shares_oracle: bool | Many[OracleName] = False
    """The oracles of call-graph gold that it is built on, as in ["pyright"]; true means all."""
    disclosures: Many[Prose] = []
    """Each choice of call or setting, and each workaround, with its reason."""
    checked: Prose | None = None
    """For a system with no run: how far this file has been checked."""
    not_run: Prose | None = None
    """For a system with no run: why."""
    unavailable: dict[
        OperationName, Annotated[str, Field(min_length=1), AfterValidator(_is_short)]
    ] = {}
    """Operations that the tool has but that cannot be run here, each with the reason."""

    keys: Many[str] = []
    """Environment variables that hold secrets. They reach the tool, and no file of a run."""
    settings: dict[str, str] = {}
    """Placeholders of your own, which --set can change."""
    env: dict[str, str] = {}
    """The tool's environment variables."""
    files: dict[str, str] = {}
    """Text to write before indexing, by its path in the scratch HOME."""
    git: bool = False
    """Make the scratch copy a git repository with one commit, before the clock starts."""
    project_files: bool = False
    """Add the project files that the language's tools need offline, such as a rust-project.json."""
    rust_project: bool = False
    """The same as `project_files`, for Rust alone."""
    cache: Word | Literal[""] = ""
    """Makes {cache} a folder that outlives the run, shared by the systems that give this name."""
    languages: dict[LanguageName, InLanguage] = {}
    """The languages that it takes, if not all. `any` is a mix of files that we do not parse."""
    install: Install = Install()
    """What to install before the first run."""
    index: Many[IndexStep] = []
    """The steps that index a corpus, in order. Each has a `command` or a `tool`."""
    server: Server | None = None
    """How to reach the tool. A system that only submits predictions leaves it out."""
    look_up: LookUp | None = None
    """The call that finds the tool's own id of a target. It is made before any that uses {id}."""
    operations: dict[OperationName, Operation] = {}
    """The call for each kind of request. An operation that is left out is unsupported."""
    limits: Limits = Limits()
    """Limits of time and size."""

    @model_validator(mode="before")
    @classmethod
    def _with_standard_operations(cls, table: Any) -> Any:
        """A language server needs no table for an operation, and counts lines from 0."""
        match table:
            case {"server": {"transport": "lsp"}}:
                own, left_out = table.get("operations", {}), table.get("unavailable", {})
                if isinstance(own, dict) and isinstance(left_out, dict):
                    named = {name: {} for name in OF_LANGUAGE_SERVERS if name not in left_out} | own
                    operations = {
                        name: {"line_base": 0} | rules if isinstance(rules, dict) else rules
                        for name, rules in named.items()
                    }
                    return table | {"operations": operations}
        return table

    def takes(self, language: str) -> bool:
        return language in self.languages or not self.languages

    def shares_oracle_in(self, language: str) -> bool:
        """Whether the system is built on the analyser that makes that language's gold."""
        if isinstance(self.shares_oracle, bool):
            return self.shares_oracle
        return not _ORACLES_OF.get(language, set()).isdisjoint(self.shares_oracle)

    def in_language(self, language: str) -> Self:
        """Return this configuration, with what it adds for that language."""
        more = self.languages.get(language, InLanguage())
        install = {
            "programs": self.install.programs | more.programs,
            "commands": [*self.install.commands, *more.commands],
        }
        merged = {
            "settings": self.settings | more.settings,
            "env": self.env | more.env,
            "install": self.install.model_copy(update=install),
        }
        return self.model_copy(update=merged)


def takes_a_list(key: str) -> bool:
    tables = [*Table.__subclasses__(), *Call.__subclasses__()]
    fields = [table.model_fields[key] for table in tables if key in table.model_fields]
    return any("list[" in str(field.annotation) for field in fields)


DESCRIPTIVE = {
    *("title", "description", "homepage", "licence", "baseline", "shares_oracle"),
    *("disclosures", "checked", "not_run", "unavailable"),
    *("submitter", "by_maker", "tuned_on", "tuned_on_ranked", "note"),
}
"""The keys that cannot change an answer."""
