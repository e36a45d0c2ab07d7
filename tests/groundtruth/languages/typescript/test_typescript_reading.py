"""What is read from TypeScript files and their project files, with no oracle."""

import json
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtruth.builders.lookup import symbol
from groundtruth.dataset.corpus import Corpus
from groundtruth.languages.parsed import ParsedCorpus
from groundtruth.languages.typescript.first_oracle import import_aliases
from groundtruth.languages.typescript.reader import FIRST_READER, is_test, read_file, read_sites
from tests.groundtruth.builders.asking import questions_of
from tests.groundtruth.samples import as_bytes

TILL = """\
    /**
     * Takes money.
     */
    @sealed
    export class Till extends Base<Cash> implements Rings {
      limit = 3
      @logged
      ring(): void {}
      onClose = () => {
        function inner() {}
      }
    }
    // Loose.

    export const pay = async (sum) =>
      sum
    export function rate(a: string): void
    export function rate(a: any) {}
    interface Rings {
      ring(): void
      hush: () => void
    }
    type Cash = { count(): number }
    enum Coin { Penny }
    namespace bank {
      export const hooks = {
        open() {},
        close: () => {},
      }
    }
    run(function named() {}, { next() {} })
    """


def parsed(files):
    sources = {path: as_bytes(text) for path, text in files.items()}
    return ParsedCorpus(Corpus("sample", "typescript", Path("sample"), sources))


def rows(source):
    symbols = parsed({"a.ts": source}).symbols()[1:]
    return [(s.qualname, s.kind, s.start_line, s.def_line, s.end_line) for s in symbols]


def sites(source, wanted=()):
    found = read_sites(read_file("a.ts", as_bytes(source)), wanted)
    return [(s.owner.qualname, s.role, s.receiver, s.name) for s in found]


def test_declarations_and_named_values_are_definitions_and_callbacks_are_not():
    assert rows(TILL) == [
        ("Till", "class", 1, 5, 12),
        ("Till.ring", "method", 7, 8, 8),
        ("Till.onClose", "method", 9, 9, 11),
        ("Till.onClose.inner", "function", 10, 10, 10),
        ("pay", "function", 15, 15, 16),
        ("rate", "function", 17, 17, 17),
        ("rate", "function", 18, 18, 18),
        ("Rings", "interface", 19, 19, 22),
        ("Rings.ring", "method", 20, 20, 20),
        ("Cash", "type", 23, 23, 23),
        ("Coin", "class", 24, 24, 24),
        ("bank.hooks.open", "method", 27, 27, 27),
        ("bank.hooks.close", "method", 28, 28, 28),
    ]


def test_a_name_that_a_tool_may_list_besides_is_a_variable():
    names = {"limit", "sum", "hush", "count", "Penny", "bank", "named", "next"}
    assert names <= parsed({"a.ts": TILL}).variables


@pytest.mark.parametrize(
    "saved",
    [lambda b: b"\xef\xbb\xbf" + b, lambda b: b.replace(b"\n", b"\r\n"), bytes.rstrip],
    ids=["BOM", "CRLF", "no last newline"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert rows(saved(as_bytes(TILL))) == rows(TILL)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"\nfunction (\n", "line 2: tree-sitter cannot parse it"),
        (b"// caf\xe9\n", "it is not UTF-8"),
        (b"a()\rb()\n", "line 1: it holds a line break that tools count differently"),
        (b"interface F {\n  <T>(a: T): T\n  // Or:\n  <T>(): Box<T>\n  <T>(b: T): T\n}\n", None),
        (b"declare const hook: { inject: (any) => void }\n", None),
    ],
)
def test_only_a_file_that_cannot_be_trusted_has_a_problem(data, problem):
    assert read_file("a.ts", data).problem == problem


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", 'const a = load<typeof import("./é")>()'),
        ("a.ts", 'let a: import("./b").Box<string>[] = []'),
        ("a.ts", "interface Box<in out T, out U = T> {}"),
        ("a.ts", "interface Box<\n  /** Kept. */\n  out T extends Tin,\n> {}"),
        ("a.ts", 'export type * as kinds from "./b"'),
        ("a.ts", 'export { b } from "./b.json" with { type: "json" }'),
        ("a.ts", 'import defer * as b from "./b"'),
        ("a.ts", "const a = <const>[1]"),
        ("a.ts", r"type A<B extends string> = `Use \`${B}\`\n\\`"),
        ("a.ts", "const a = sql<{ id: number; at: Date }>`select`"),
        ("a.ts", "class A { static accessor b = 1 }"),
        ("a.ts", "interface A {\n  b: string\n  abstract: boolean\n}"),
        ("a.tsx", 'const a = <a href="?b=1&c=2">Q & A</a>'),
        ("a.js", "#!/usr/bin/env node\nconst a = <b>{c && d}</b>"),
    ],
)
def test_valid_code_on_which_the_grammar_fails_is_read(path, source):
    file = read_file(path, f"{source}\nfunction last() {{ go() }}\n".encode())
    assert file.problem is None
    assert [(s.owner.name, s.column) for s in read_sites(file, ()) if s.name == "go"] == [
        ("last", 18)
    ]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("const A = React.memo(forwardRef<B, C>((props, ref) => 1), same)", ["A"]),
        ("const a = _.debounce(save, 100)", ["a"]),
        ("const A = connect(state)(B)", ["A"]),
        ("const A = withTheme(Card)", ["A"]),
        ("export const GET = guarded(async () => 1)", ["GET"]),
        ("function a() {\n  const b = useCallback(() => 1, [])\n}", ["a", "a.b"]),
        ("function a() {\n  const b = timed(() => 1)\n  b()\n}", ["a", "a.b"]),
        ("function a() {\n  const b = timed(() => 1)\n}", ["a"]),
        ("const a = timed(() => 1)\nlog(a + 1)", []),
        ("const a = withSchema(schema, async () => 1)", ["a"]),
        ("const a = retrying({ times: 3 }, () => 1)", ["a"]),
        ("const a = _.once(() => 1)", ["a"]),
        ("const a = bus.once('b', () => 1)", []),
        ("const a = items.map((item) => item)", []),
        ("const a = sumBy(items, (item) => item)", []),
        ("const a = useMemo(() => 1)", []),
        ("const a = setTimeout(() => 1)", []),
        ("const a = db.connect(url)", []),
        ("const a = store.subscribe(() => 1)\na()", []),
        ("const a = {\n  'b': () => 1,\n  [c]: () => 1,\n  d: e,\n}", ["a.b"]),
        ("const a = { b: () => 1 }", ["a.b"]),
        ("const a = [{\n  b: () => 1,\n}]", ["a.b"]),
        ("const a = { b: () => 1, c: () => 2 }", []),
        ("class A {\n  b = debounce(() => 1)\n}", ["A", "A.b"]),
        ("exports.a = function () {}\nmodule.exports.b = () => 1", ["a", "b"]),
        ("module.exports = function a() {}", ["a"]),
        ("A.prototype.b = function () {}", ["A.b"]),
        ("function a() {\n  b.onclick = () => 1\n}", ["a"]),
        ("export default memo(function A() {})", ["A"]),
        ("export default () => 1", ["default"]),
        ("export default memo(A)", []),
    ],
)
def test_a_value_is_a_definition_if_it_is_a_function(source, names):
    assert [row[0] for row in rows(source)] == names


def test_a_file_that_does_not_parse_may_call_the_default_exports_that_it_imports():
    files = {
        "a.ts": "export default function first() {}\n",
        "b.ts": "export default function second() {}\n",
        "c.ts": "import go from './a'\nimport { other } from './b'\nfunction (\n",
    }
    assert parsed(files).unseen & {"first", "second"} == {"first"}


def test_the_first_edition_reads_no_wrapper_key_or_component_use():
    source = b"const A = memo(() => <B />)\nconst c = {\n  d: () => 1,\n}\n"
    file = FIRST_READER.read_file("a.tsx", source)
    assert file.definitions == []
    assert [s.role for s in FIRST_READER.read_sites(file, {"B"})] == ["call", "reference"]


def test_each_way_of_calling_is_a_call_of_the_enclosing_definition():
    source = """\
        async function go() {
          a(); x?.b!(); new C(); d`text`; await e<T>()
          items.forEach(() => this.f())
        }
        """
    assert sites(source) == [
        ("go", "call", None, "a"),
        ("go", "call", "x", "b"),
        ("go", "call", None, "C"),
        ("go", "call", None, "d"),
        ("go", "call", None, "e"),
        ("go", "call", "items", "forEach"),
        ("go", "call", "this", "f"),
    ]


def test_a_call_after_a_definition_on_its_last_line_is_no_sure_call_of_it():
    assert sites("function a() {}; b()\n") == [("a", "reference", None, "b")]


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a.test.ts", True), ("src/__tests__/a.tsx", True), ("src/testing/contest.ts", False)],
)
def test_tests_are_known_by_name_or_folder(path, expected):
    assert is_test(PurePosixPath(path), []) is expected


def test_scoped_questions_follow_classes_their_bases_and_modules():
    files = {
        "src/base.ts": "export class Base {\n  ring() {}\n}\nexport function pay() {}\n",
        "src/shop/index.ts": """\
            import { Base } from '../base'
            export class Express extends Base {}
            export class Bell {
              ring() {}
            }
            export function pay() {}
            describe(() => {
              function ring() {}
            })
            """,
        "src/other.ts": "import { Base } from 'elsewhere'\nclass Foreign extends Base {}\n",
    }
    asked = {
        (q.stratum, q.scope, q.name): [g.symbol_id for g in q.labels if g.label == "right"]
        for q in questions_of(symbol, parsed(files))
        if q.scope
    }
    assert asked == {
        ("qualified", "Base", "ring"): ["src/base.ts::Base.ring"],
        ("qualified", "Bell", "ring"): ["src/shop/index.ts::Bell.ring"],
        ("qualified", "base", "pay"): ["src/base.ts::pay"],
        ("qualified", "shop", "pay"): ["src/shop/index.ts::pay"],
        ("inherited", "Express", "ring"): ["src/base.ts::Base.ring"],
    }


def test_types_and_the_members_of_objects_have_strata_of_their_own():
    source = "type Id = 1\ninterface Tin {}\nclass Box {}\nconst bell = {\n  ring() {},\n}\n"
    asked = {(q.name, q.stratum) for q in questions_of(symbol, parsed({"a.ts": source}))}
    assert asked == {("Id", "type"), ("Tin", "type"), ("Box", "unique"), ("ring", "nested")}


def test_the_first_edition_keeps_an_alias_unless_two_projects_disagree_on_it(capsys):
    commented = """{ // Ours.
      "compilerOptions": {"paths": {"@/*": ["src/*"], /* and */ "ui": ["../ui/main.ts"],},},
    }"""
    files = {
        "web/tsconfig.json": commented.encode("utf-16"),
        "api/tsconfig.json": json.dumps({"compilerOptions": {"paths": {"@/*": ["*"]}}}).encode(),
        "bad/tsconfig.json": b"{",
    }
    assert import_aliases(files) == {"ui": ["./ui/main.ts"]}
    assert "bad/tsconfig.json: is not JSON" in capsys.readouterr().err


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*TILL.splitlines(True), "é🛒(", "/**", "}", "\n"]), max_size=12))
def test_any_text_gives_spans_in_order_and_sites_inside_the_file(pieces):
    file = read_file("a.ts", "".join(pieces).encode())
    for d in file.definitions:
        lines = [1, d.start_line - d.doc_lines, d.def_line, d.end_line, len(file.lines)]
        assert lines == sorted(lines)
    if not file.problem:
        assert all(s.name in file.lines[s.line - 1] for s in read_sites(file, {"ring", "Cash"}))


@pytest.mark.parametrize("line", ["[1].map(f)", "[...all].map(f)", "(async () => {})()", "`a`"])
def test_a_bracket_after_an_arrow_function_starts_a_new_statement(line):
    file = read_file("a.ts", f"const f = () => {{\n}} // done\n\n// next\n{line}\n".encode())
    assert (file.problem, [(d.name, d.end_line) for d in file.definitions]) == (None, [("f", 2)])


@pytest.mark.parametrize("line", ["[Symbol.iterator]() {}", "*each() {}"])
def test_a_member_after_an_arrow_function_needs_no_semicolon(line):
    file = read_file("a.ts", f"class A {{\n  f = () => {{}}\n  {line}\n}}\n".encode())
    assert (file.problem, [d.end_line for d in file.definitions]) == (None, [4, 2, 3])
