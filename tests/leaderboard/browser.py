"""The Chromium that is installed on this machine, and the screens that tests give it."""

import shutil

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 390, "height": 844}


def chromium_path():
    names = ["chromium", "google-chrome", "chromium-browser"]
    return next(filter(None, map(shutil.which, names)), None)
