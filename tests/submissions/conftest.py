import pytest

import groundtruth
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import write_contents

STORE = '''\
"""A shop."""


class Basket:
    def total(self):
        return 0

    @property
    def weight(self):
        return 1


class Invoice:
    def total(self):
        return 2


def checkout(basket):
    return basket.total()


class Hamper(Basket):
    def invoice(self) -> Invoice:
        return Invoice()
'''

REPORTS = """\
from shop.store import checkout


def total():
    return checkout(None)


async def summarise():
    return total()
"""


@pytest.fixture(scope="session")
def code(tmp_path_factory):
    """Enough functions that some are left over for probes."""
    folder = tmp_path_factory.mktemp("code") / "market"
    (folder / "shop").mkdir(parents=True)
    (folder / "shop/__init__.py").write_text("")
    (folder / "shop/store.py").write_text(STORE)
    (folder / "shop/reports.py").write_text(REPORTS)
    stock = "".join(f"def stock_{n}():\n    return {n}\n\n\n" for n in range(60))
    (folder / "shop/stock.py").write_text(stock)
    return folder


def dataset_of(code, folder, seed):
    write_contents(build_from_folder("symbol", code, seed), folder)
    return groundtruth.load(folder)


@pytest.fixture(scope="session")
def shop(code, tmp_path_factory):
    return dataset_of(code, tmp_path_factory.mktemp("shop"), 0)


@pytest.fixture(scope="session")
def other_shop(code, tmp_path_factory):
    return dataset_of(code, tmp_path_factory.mktemp("other"), 1)


@pytest.fixture(scope="session")
def second_name(shop):
    """The name that the second query asks for, and no other of the first three."""
    names = shop.queries["name"].to_pylist()[:3]
    assert names.count(names[1]) == 1
    return names[1]
