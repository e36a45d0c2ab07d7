"""This module downloads the pinned file of SWE-bench Verified."""

from pathlib import Path

from groundtruth.host.sources import download

_UPSTREAM = (
    "https://raw.githubusercontent.com/SWE-bench/SWE-bench/"
    "52b72b35d5b416fa50afe338ba60d59de07c7879/data/SWE-bench_Verified/test.parquet"
)
_SHA256 = "9cf3c8d406a3878dffdec80e1933b2601d00fd5868aabbe6f268c0a29484f21a"


def verified_file() -> Path:
    return download(_UPSTREAM, _SHA256)
