import pytest


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Put the tests of one released dataset together, so that its tables are read once."""
    places = [at for at, item in enumerate(items) if item.path.name == "test_released.py"]
    grouped = sorted((items[at] for at in places), key=lambda item: item.name.partition("[")[2])
    for at, item in zip(places, grouped, strict=True):
        items[at] = item
