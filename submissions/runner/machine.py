"""This module describes the machine for run.json, without naming it."""

import os
import platform
import re
from pathlib import Path

import psutil

from submissions.formats.record import Machine


def this_machine() -> Machine:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Machine(
        os=f"{platform.system()} {platform.machine()}",
        processor=model[1] if model else platform.processor(),
        cores=usable or 1,
        memory_gb=round(psutil.virtual_memory().total / 2**30),
    )
