"""The constructs that indexers get wrong, in one monorepo, with edges worked out on paper."""

import json
import shutil

import pytest

from groundtruth.builders.call_gold import call_targets
from groundtruth.building.build import build_from_folder
from groundtruth.corpora.checkout import folder_corpus
from groundtruth.host.sampling import SeededRandom
from groundtruth.languages.calls.call_graph import call_graph
from groundtruth.languages.parsed import parse_corpus
from tests.groundtruth.samples import write_folder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.network,
    pytest.mark.skipif(not shutil.which("npm"), reason="the compiler comes through npm"),
]

PROJECTS = {
    "package.json": '{"devDependencies": {"react": "19", "kit": "^2.0.0"}}',
    "packages/settings/package.json": '{"name": "@inn/settings"}',
    "packages/settings/web.json": '{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}}',
    "apps/desk/tsconfig.json": '{"extends": "@inn/settings/web.json", /* Shared. */}',
    "apps/desk/src/rate.ts": "export default function deskRate() {}\n",
    "apps/desk/src/boot.ts": "function boot() {}\n",
    "apps/desk/src/start.ts": "function startDesk() { boot() }\n",
    "apps/desk/src/main.ts": """\
        import rate from '@/rate'
        import { lock } from '@inn/keys'
        import { cut } from '@inn/keys/tools/cut'
        import { wash } from '@inn/linen'
        import { fold } from 'kit'
        export function checkIn() { rate(); lock(); cut(); wash(); fold() }
        """,
    "apps/bar/tsconfig.json": '{"files": [], "references": [{"path": "tsconfig.app.json"}]}',
    "apps/bar/tsconfig.app.json": """\
        {"files": ["src/main.ts", "src/boot.ts"],
         "compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["*"]}}}
        """,
    "apps/bar/src/rate.ts": "export default function barRate() {}\n",
    "apps/bar/src/boot.ts": "function boot() {}\n",
    "apps/bar/src/main.ts": "import 'pour'\n",
    "apps/bar/src/pour.ts": "import rate from '@/rate'\nexport function pour() { rate() }\n",
    "apps/bar/stray.ts": "import cost from '@/rate'\nexport function stray() { cost() }\n",
    "packages/keys/package.json": json.dumps(
        {
            "name": "@inn/keys",
            "exports": {
                ".": {"types": "./made/front.d.ts", "import": "./made/front.js"},
                "./tools/*": {"require": "./absent/*.cjs", "import": "./dist/esm/shop/*.mjs"},
            },
            "imports": {"#cut": "./src/shop/cut.ts"},
        }
    ),
    "packages/keys/tsconfig.json": '{"compilerOptions": {"outDir": "made", "rootDir": "src"}}',
    "packages/keys/src/front.ts": "import { cut } from '#cut'\nexport function lock() { cut() }\n",
    "packages/keys/src/shop/cut.ts": "export function cut() {}\n",
    "packages/linen/package.json": '{"name": "@inn/linen", "main": "lib/index.js"}',
    "packages/linen/src/index.js": "export function wash() {}\n",
    "samples/kit/package.json": '{"name": "kit", "version": "1.0.0"}',
    "samples/kit/index.ts": "export function fold() {}\n",
}
REACT = {
    "ui/parts.tsx": """\
        import { Kit, forwardRef, memo } from 'react'
        export function label() {}
        export const Chip = memo(forwardRef(function Chip() {
          return <i title={label()} />
        }))
        function Plain() {}
        export const Quick = memo(Plain)
        export const menu = {
          Item: () => label(),
        }
        export function Dialog() {}
        export function title() {}
        export function Tab() {}
        export const Tabs = { ...Kit, Plain }
        function Sheet() {}
        export default memo(Sheet)
        """,
    "ui/late.tsx": "export default function Late() {}\n",
    "ui/blank.tsx": "import { label } from './parts'\nexport default () => label()\n",
    "ui/page.tsx": """\
        import { Dialog, lazy, useCallback } from 'react'
        import Blank from './blank'
        import Paper, * as parts from './parts'
        import { Chip, Quick, label, menu } from './parts'
        const Slow = lazy(() => import('./late'))
        export function Page() {
          const onPick = useCallback(() => {
            label()
          }, [])
          return <Chip title="a&b"><menu.Item /><Quick /><Dialog /><Slow /><Paper /><Blank /></Chip>
        }
        export function Form() {
          return <label><parts.Chip /><parts.Tabs.Tab /></label>
        }
        const rows = [1].map(() => label())
        """,
}
COMMONJS = {
    "old/jsconfig.json": '{"compilerOptions": {"baseUrl": "."}}',
    "old/bell.cjs": """\
        exports.ring = function () {}
        function hush() {}
        exports.quiet = hush
        """,
    "old/door.js": """\
        function shut() {}
        module.exports = {
          close: shut,
          open: function () {},
        }
        """,
    "old/lamp.js": """\
        function Lamp() {}
        Lamp.prototype.light = function () {}
        module.exports = Lamp
        """,
    "old/sweep.js": "module.exports = function sweep() {}\n",
    "old/sweep.d.ts": "export default function sweep(): void\n",
    "old/night.js": """\
        const { ring: chime, quiet } = require('./bell.cjs')
        const door = require('door')
        const Light = require('./lamp')
        function night() {
          chime(); quiet(); door.close(); door.open(); new Light().light(); require('./sweep')()
        }
        """,
    "old/day.mjs": "import tidy from './sweep.js'\nexport function day() { tidy() }\n",
}
ALIASES = {
    "core/verbs.ts": """\
        export function book() {}
        export function bill() {}
        export function greet() {}
        export function page() {}
        export function wake() {}
        export function nap() {}
        export const reserve = book
        export function useDesk() {
          const sign = () => {}
          return { sign }
        }
        interface Safe { store(): void }
        export const safe: Safe = {
          store: () => {},
        }
        export const drawer = {
          store: () => {},
        }
        export const useGuests = create((set) => ({
          admit: () => set(),
        }))
        export const hooks = { onDawn: wake }
        """,
    "core/index.ts": "export * from './verbs.js'\nexport { bill as charge } from './verbs'\n",
    "core/use.ts": """\
        import { charge, nap, page, reserve, safe, useDesk, useGuests } from '.'
        const real = load<typeof import('./verbs')>()
        function viaConstant() { reserve() }
        function viaBarrel() { charge() }
        async function viaImport() { const { greet: hello } = await import('./verbs'); hello() }
        function viaHook() { const { sign } = useDesk(); sign() }
        function viaObject() { safe.store() }
        function viaSelector() {
          const letIn = useGuests((state) => state.admit)
          const go = () => letIn()
        }
        function viaCall() { page.call(null) }
        function viaKey(given: any) { given.onDawn() }
        function viaVariable() { let rest = nap; rest() }
        """,
}
UNREAD = {
    "lost/count.ts": "export default function countUp() {}\nexport function spare() {}\n",
    "lost/broken.ts": "import total from './count'\nfunction report() { total( }\n",
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    files = PROJECTS | REACT | COMMONJS | ALIASES | UNREAD
    return parse_corpus(folder_corpus(write_folder(tmp_path_factory.mktemp("code") / "inn", files)))


def callers(parsed, symbol_id):
    """Return the label of each caller. A module is neutral wherever it imports the name."""
    graph = call_graph(parsed)
    edges = graph.callers[graph.resolutions.symbols[symbol_id]]
    return {
        caller.qualname: edge.label
        for caller, edge in edges.items()
        if (caller.kind, edge.label) != ("module", "neutral")
    }


EDGES = {
    "apps/desk/src/rate.ts::deskRate": {"checkIn": "right", "stray": "neutral"},
    "apps/bar/src/rate.ts::barRate": {"pour": "right", "stray": "neutral"},
    "apps/desk/src/boot.ts::boot": {"startDesk": "right"},
    "apps/bar/src/boot.ts::boot": {"startDesk": "decoy"},
    "packages/keys/src/front.ts::lock": {"checkIn": "right"},
    "packages/keys/src/shop/cut.ts::cut": {"checkIn": "right", "lock": "right"},
    "packages/linen/src/index.js::wash": {"checkIn": "right"},
    "samples/kit/index.ts::fold": {"checkIn": "neutral"},
    "ui/parts.tsx::label": {
        "Chip": "right",
        "menu.Item": "right",
        "default": "right",
        "Page.onPick": "right",
        "Page": "neutral",
        "<module>": "right",
    },
    "ui/parts.tsx::Chip": {"Page": "right", "Form": "right", "Chip": "neutral"},
    "ui/parts.tsx::menu.Item": {"Page": "right"},
    "ui/parts.tsx::Quick": {"Page": "right"},
    "ui/parts.tsx::Plain": {"Page": "neutral", "Quick": "neutral"},
    "ui/parts.tsx::Sheet": {"Page": "right"},
    "ui/parts.tsx::Dialog": {"Page": "decoy"},
    "ui/parts.tsx::title": {},
    "ui/parts.tsx::Tab": {"Form": "decoy"},
    "core/verbs.ts::useGuests.admit": {
        "viaSelector": "neutral",
        "viaSelector.go": "neutral",
        "useGuests": "neutral",
    },
    "ui/late.tsx::Late": {"Page": "neutral"},
    "ui/blank.tsx::default": {"Page": "right"},
    "old/bell.cjs::ring": {"night": "right"},
    "old/bell.cjs::hush": {"night": "right"},
    "old/door.js::shut": {"night": "right"},
    "old/door.js::open": {"night": "right"},
    "old/lamp.js::Lamp": {"night": "right", "Lamp.light": "neutral"},
    "old/lamp.js::Lamp.light": {"night": "right"},
    "old/sweep.js::sweep": {"night": "neutral", "day": "right"},
    "core/verbs.ts::book": {"viaConstant": "right"},
    "core/verbs.ts::bill": {"viaBarrel": "right"},
    "core/verbs.ts::greet": {"viaImport": "right"},
    "core/verbs.ts::useDesk.sign": {"viaHook": "right", "useDesk": "neutral"},
    "core/verbs.ts::safe.store": {"viaObject": "right"},
    "core/verbs.ts::drawer.store": {"viaObject": "decoy"},
    "core/verbs.ts::page": {"viaCall": "neutral"},
    "core/verbs.ts::wake": {"viaKey": "neutral"},
    "core/verbs.ts::nap": {"viaVariable": "neutral"},
}


@pytest.mark.parametrize("target", EDGES)
def test_each_construct_has_the_callers_worked_out_on_paper(parsed, target):
    assert callers(parsed, target) == EDGES[target]


def test_what_a_broken_file_may_call_under_any_name_is_not_asked(parsed):
    asked = {d.qualname for d in call_targets(parsed, SeededRandom("0"))}
    assert {"spare", "deskRate", "Chip", "Quick", "menu.Item", "ring", "sweep"} <= asked
    assert asked.isdisjoint(["countUp", "default"])


def test_a_default_import_that_leads_nowhere_may_be_any_default_export(tmp_path):
    files = {
        "a.ts": "function first() {}\nexport default guard(first)\nexport function named() {}\n",
        "b.ts": "import go from '@absent/b'\nexport default function second() { go() }\n",
    }
    lost = parse_corpus(folder_corpus(write_folder(tmp_path / "lost", files)))
    assert callers(lost, "a.ts::first") == {"second": "neutral"}
    assert callers(lost, "a.ts::named") == {}


def test_a_folder_of_javascript_alone_is_built_and_its_gaps_are_named(tmp_path, capsys):
    files = {
        "tsconfig.json": "{ nonsense",
        "a.js": "export function tick() {}\n",
        "b.jsx": "import { tick } from './a'\nimport '~/c'\nexport const B = () => tick()\n",
    }
    built = build_from_folder("callers", write_folder(tmp_path / "clock", files))
    assert [row.symbol_id for row in built.gold if row.label == "right"] == ["b.jsx::B"]
    warnings = " ".join(capsys.readouterr().err.split())
    assert "tsconfig.json: is not JSON" in warnings
    assert "'~/c' in b.jsx" in warnings


OBJECTS = {
    "a.jsx": """\
export function load() {}
export const api = {
  get: () => load(),
}
export function useCart() {
  useQuery({
    queryFn: () => load(),
    onError: () => load(),
  })
}
export const Shelf = memo(() => {
  const local = {
    go: () => load(),
  }
})
export const factory = memo(() => {
  return {
    made: () => load(),
  }
})
""",
    "barrel.js": "export { load as done } from './a'\n",
    "sums.cjs": "function add() {}\nfunction sub() {}\nmodule.exports = { add, minus: sub }\n",
    "user.js": """\
const sums = require('./sums.cjs')
function adds() { sums.add() }
function passesOn() { register(sums) }
function finish(done) { done() }
function stranger(cache) { cache.fetch() }
function exported(all) { all.done() }
""",
    "private.js": "import { load as fetch } from './a'\n",
}


def test_a_member_of_a_local_object_and_the_function_around_it_are_one_answer(tmp_path):
    built = build_from_folder("callers", write_folder(tmp_path / "objects", OBJECTS))
    (query,) = (q for q in built.queries if q.name == "load")
    rows = (row for row in built.gold if row.query_id == query.query_id and row.label == "right")
    assert {row.symbol_id.removeprefix("a.jsx::"): row.answer for row in rows} == {
        "Shelf": 1,
        "Shelf.local.go": 1,
        "api.get": 2,
        "factory.made": 3,
        "useCart": 4,
        "useCart.onError": 4,
        "useCart.queryFn": 4,
    }


def test_an_alias_or_a_member_is_neutral_only_where_it_can_be_meant(tmp_path):
    parsed = parse_corpus(folder_corpus(write_folder(tmp_path / "objects", OBJECTS)))
    found = callers(parsed, "a.jsx::load")
    assert [found.get(one) for one in ("finish", "stranger", "exported")] == [None, None, "neutral"]
    assert callers(parsed, "sums.cjs::add") == {"adds": "right", "passesOn": "neutral"}
    assert callers(parsed, "sums.cjs::sub") == {"passesOn": "neutral"}


def test_an_export_that_depends_on_an_unstated_platform_is_not_guessed(tmp_path):
    exports = {"./io": {"browser": "./web.ts", "node": "./disk.ts"}, "./fs": {"node": "./disk.ts"}}
    files = {
        "kit/package.json": json.dumps({"name": "kit", "exports": exports}),
        "kit/web.ts": "export function put() {}\n",
        "kit/disk.ts": "export function put() {}\n",
        "either.ts": "import { put } from 'kit/io'\nfunction either() { put() }\n",
        "only.ts": "import { put } from 'kit/fs'\nfunction only() { put() }\n",
    }
    parsed = parse_corpus(folder_corpus(write_folder(tmp_path / "platforms", files)))
    assert callers(parsed, "kit/web.ts::put") == {"either": "neutral", "only": "decoy"}
    assert callers(parsed, "kit/disk.ts::put") == {"either": "neutral", "only": "right"}
