"""The corpora and quotas of the released datasets, until datasets.toml holds them."""
# ruff: noqa

from groundtruth.builders.question import BuildPlan, Order
from groundtruth.corpora.pins import pins
from groundtruth.corpora.derived.subpackage import pairs

OLD = {
    "symbol": dict(
        unique=50,
        ambiguous=15,
        qualified=75,
        inherited=40,
        reexported=20,
        typo=15,
        absent_name=10,
        absent_method=15,
    ),
    "definition": dict(name=15, self=15, qualified=15, receiver=15),
    "read": dict(by_name=25, by_location=25),
    "callers": dict(with_decoys=50, total=100),
    "callees": dict(ambiguous=50, unique=45, none=5),
    "impact": dict(plain=25, decoys=25),
    "subclasses": dict(total=30, none=3, fewest=5),
    "importers": dict(total=30),
    "returns": dict(total=30),
    "routes": {},
    "search": dict(total=700),
    "multihop": dict(all_corpora=300, fewest=5),
    "nearmiss": dict(all_corpora=300, fewest=5),
    "freshness": dict(edits=20),
    "upgrade": dict(removed=8, added=8, unchanged=8),
    "gate": dict(functions=8),
    "memory": dict(functions=60, each_stratum=10),
    "grounding": dict(total=40, removed=6, changed=10, added=4, described=10, unchanged=10),
    "codegen": {
        "click-8/well_known": 10,
        "click-8/version_specific": 10,
        "flask/well_known": 14,
        "flask/version_specific": 14,
        "mako/niche": 24,
        "requests/well_known": 4,
        "requests/version_specific": 4,
    },
}
OLDER = {
    "anyio": "anyio-3.3.4",
    "click-8": "click-7",
    "django": "django-3.1",
    "flask": "flask-2.2.3",
    "httpx": "httpx-0.23.3",
    "pint": "pint-0.18",
    "requests": "requests-2.11.1",
}
REPOSITORY = {
    "django": "django/django",
    "flask": "pallets/flask",
    "requests": "psf/requests",
    "sphinx": "sphinx-doc/sphinx",
}


def plan_of(order: Order, builder: str) -> BuildPlan:
    names = [p.name for p in pins().values() if (p.language, p.split) == ("python", order.split)]
    quotas = dict(OLD.get(builder, {}))
    seven = [name for name in names if name != "django"]
    if builder == "upgrade":
        names = [name for name, pair in pairs().items() if pair["split"] == order.split]
    elif order.split == "test":
        names = {
            "multihop": [*seven, "httpx-package+httpcore"],
            "nearmiss": [*names, "httpx-package+httpcore", "click-7+click-8"],
            "freshness": ["flask", "httpx", "mempalace"],
            "memory": ["flask", "httpx", "mempalace"],
            "gate": seven,
            "grounding": [name for name in names if name in OLDER],
            "codegen": ["click-8", "flask", "mako"],
            "locate": "django-2.2 django-3.1 django-4.1 flask-2.2.3 requests-2.27.0 sphinx-3.1.0".split(),
            "advtest": ["advtest"],
            "codesearchnet": ["codesearchnet"],
        }.get(builder, names)
    if order.repo or order.split == "dev":
        quotas |= {"edits": 7}
    if order.repo:
        quotas |= {"fewest": 0, "all_corpora": 100, "total": 100}
    return BuildPlan(order.task, [] if order.repo else names, quotas, *order[2:])
