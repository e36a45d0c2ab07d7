"""`python -m groundtruth.oracles.routers`, a released command that keeps its address."""

import runpy

if __name__ == "__main__":
    runpy.run_module("groundtruth.languages.python.routers", run_name="__main__")
