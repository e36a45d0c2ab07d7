"""Real tools on a few lines of TypeScript and of Rust."""

from contextlib import closing

import pytest

import groundtruth
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents
from groundtruth.errors import InputError
from groundtruth.host import sandbox
from submissions import Request
from submissions.registry.folder import open_system
from submissions.registry.install import install
from submissions.runner.adapters import load_adapter
from submissions.runner.plan import modules_of, warm_up_requests
from submissions.runner.session import Session
from submissions.runner.workspace import open_workspace

pytestmark = [pytest.mark.slow, pytest.mark.network]

# In both, line 3 is Basket.total, 8 Invoice.total, 11 a type, 12 checkout, and 16 calls it.
TYPESCRIPT = """\
export class Basket {
  items = 0
  total(): number {
    return 0
  }
}
export class Invoice {
  total(): number { return 2 }
}

export interface Priced { price: number }
export function checkout(basket: Basket): number {
  return basket.total()
}
export function pay(): number {
  return checkout(new Basket())
}
"""
RUST = """\
pub struct Basket<T>(T);
impl<T> Basket<T> {
    pub fn total(&self) -> u8 {
        0
    }
}
impl Invoice {
    pub fn total(&self) -> u8 { 2 }
}
pub struct Invoice;
pub trait Priced {}
pub fn checkout(basket: Basket<u8>) -> u8 {
    basket.total()
}
pub fn pay() -> u8 {
    checkout(Basket(1))
}
"""
FILES = {
    "typescript": {
        "src/Basket.ts": TYPESCRIPT + "".join(f"function stock{n}() {{}}\n" for n in range(60)),
        "tsconfig.json": "{}",
    },
    "rust": {
        "src/lib.rs": RUST + "".join(f"fn stock{n}() {{}}\n" for n in range(60)),
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
    },
}
HEAVY = ["serena", "gitnexus", "codegraphcontext"]
SYSTEMS = [
    "ripgrep",
    "ctags",
    "codegraph",
    *(pytest.param(n, marks=pytest.mark.heavy) for n in HEAVY),
]


@pytest.fixture(scope="module", params=FILES)
def dataset(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "shop/src").mkdir(parents=True)
    for path, text in FILES[request.param].items():
        (folder / "shop" / path).write_text(text)
    write_contents(build_from_folder("symbol", folder / "shop"), folder / "dataset")
    return groundtruth.load(folder / "dataset")


@pytest.fixture(scope="module", params=SYSTEMS)
def session(request, dataset):
    system, (corpus,) = open_system(request.param), dataset.manifest.corpora
    try:
        environment = install(system.in_language(corpus.language))
    except InputError as error:
        if "is not on the PATH" in str(error) or "cannot use" in str(error):
            pytest.skip(str(error))
        raise
    adapter, probes = load_adapter(system.path), warm_up_requests([dataset], corpus)
    with (
        open_workspace(system, environment, corpus, sandbox.strongest(), []) as workspace,
        closing(Session(system, adapter, workspace, probes)) as started,
    ):
        assert started.prepare().reason is None
        started.operations = system.config.operations
        yield started


@pytest.mark.parametrize(
    ("name", "scope", "line"),
    [("checkout", None, 12), ("Priced", None, 11), ("total", "Basket", 3), ("total", "Invoice", 8)],
)
def test_a_definition_is_found_on_its_own_line(session, name, scope, line):
    answer = session.answer(Request(operation="find", name=name, scope=scope))
    assert [hit.start_line for hit in answer.hits[:1]] == [line]


def test_a_function_s_caller_is_found(session, dataset):
    if "callers" not in session.operations:
        pytest.skip("it has no callers")
    path = next(iter(FILES[dataset.manifest.language]))
    asked = Request(operation="callers", name="checkout", path=path, line=12, limit=1000)
    (hit,) = session.answer(asked).hits
    assert hit.start_line in (15, 16) or hit.symbol == "pay"


def test_a_scope_that_names_both_a_class_and_its_file_means_the_class(dataset):
    modules = modules_of(dataset, dataset.manifest.corpora[0])
    assert (modules.get("Basket"), modules.get("src")) == (None, "src")
