"""Running the manual's examples, as a reader with a clone of their own would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language, *headings):
    """List a page's examples, or only those in the sections with these second-level headings."""
    text = (ROOT / "site" / page).read_text(encoding="utf-8")
    if headings:
        sections = dict(part.split("\n", 1) for part in text.split("\n## "))
        text = "\n".join(sections[heading] for heading in headings)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def clone(folder, runs_of=None):
    """Copy the packages, with the stored runs of the datasets named in `runs_of`, or with all."""

    def unwanted(parent, names):
        if runs_of is None or Path(parent).parent.name != "runs":
            return []
        return [name for name in names if name.partition("@")[0] not in runs_of]

    for part in ["groundtruth", "submissions", "evaluator", "site"]:
        shutil.copytree(ROOT / part, folder / part, ignore=unwanted)
    return folder


def run(example, folder, python=False, **environment):
    """What it prints. A clone in `folder` is imported in place of the installed package."""
    paths = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)]),
    }
    command = [sys.executable, "-c", example] if python else ["sh", "-ec", example]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | paths | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
