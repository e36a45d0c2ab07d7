"""These fixtures open the site in real Chromium, served from loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.leaderboard.browser import DESKTOP, chromium_path


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def chromium():
    """Playwright keeps an event loop running while it is open, so it closes with each module."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not chromium_path():
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium_path(), args=["--no-proxy-server"])


@pytest.fixture
def visit(chromium, address):
    """Opens a page. The test fails if any logs an error or asks another host for anything."""
    faults, tabs = [], []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    def opened(name, viewport=DESKTOP, **options):
        tab = chromium.new_page(viewport=viewport, reduced_motion="reduce", **options)
        tabs.append(tab)
        tab.set_default_timeout(120_000)
        tab.route(lambda url: not url.startswith(address), refuse)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda said: faults.append(said.text) if said.type == "error" else None)
        path, mark, query = name.partition("?")
        tab.goto(f"{address}{path}.html{mark}{query}")
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert faults == []
