"""Remake site/assets/board.png, the README's picture of one board.

usage: python -m tests.leaderboard.board_picture [SITE]

SITE is a folder that `leaderboard build` wrote. Without one, the site is built afresh.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from leaderboard.pages.building import build_site
from tests.leaderboard.browser import chromium_path

BOARD = "callers-python@2"
PICTURE = Path(__file__).parents[2] / "site/assets/board.png"


def main(site):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(viewport={"width": 1200, "height": 1400}, device_scale_factor=1.5)
        page.goto((site / f"boards/{BOARD}.html").resolve().as_uri())
        top, plots = page.locator("h1").bounding_box(), page.locator(".pair").bounding_box()
        height = plots["y"] + plots["height"] - top["y"] + 12
        shot = page.screenshot(clip={"x": 0, "y": top["y"] - 12, "width": 1200, "height": height})
    picture = Image.open(io.BytesIO(shot)).convert("RGB")
    picture.quantize(128, dither=Image.Dither.NONE).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else build_site(Path(scratch)))
