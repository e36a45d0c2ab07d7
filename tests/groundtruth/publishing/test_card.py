import re
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard

import groundtruth
from groundtruth import InputError
from groundtruth.building.build import build_from_folder
from groundtruth.dataset.storage import read_contents, write_contents
from groundtruth.host import addresses
from groundtruth.publishing import licences, manual
from groundtruth.publishing.card import card, holds_text, sections_for, why_withheld
from groundtruth.publishing.export import write_export
from groundtruth.publishing.hub import publish
from tests.groundtruth.examples import ROOT
from tests.groundtruth.samples import SHOP, files_in, write_folder

SECTIONS = ["Task", "Columns", "Sources", "Licences", "Method", "Audit", "Limits", "Citation"]
PAGE = """\
# Page

Its opening.

## One

See [two](#two), [that](other.md#it), [a paper](https://example.org/p) and `f[0](x)`.

```sh
# no heading
```

### Within

## Two
"""


def sections_of(text):
    parts = re.split(r"^## (.+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))


@pytest.mark.parametrize("dataset", groundtruth.datasets(), ids=lambda dataset: dataset.id)
@pytest.mark.slow
def test_every_released_dataset_has_a_complete_card(dataset):
    manifest = dataset.manifest
    names = ["queries", "gold", "symbols", *["steps"] * (dataset.task.scored_as == "script")]
    tables = {n: pq.read_metadata(dataset.table_files(n)[0]) for n in names if dataset.is_here}
    text = card(manifest, tables, "acme/set")
    sections = sections_of(text)
    assert sections_for(manifest).is_complete, "Name its sections of the manual in cards.toml."
    assert [title for title in SECTIONS if not sections.get(title)] == []
    assert "|  |" not in sections["Task"], "Describe each stratum in tasks.py."
    explained = re.findall(r"`(\w+)`(?=[^|\n]* \| .)", sections["Columns"].partition("meaning")[2])
    assert {name for table in tables.values() for name in table.schema.names} <= set(explained)
    assert all(corpus.licence in sections["Sources"] for corpus in manifest.corpora)
    assert not re.search(r"]\((?!https://)", text)
    has_its_own = any("LicenseRef-" in corpus.licence for corpus in manifest.corpora)
    assert ("other" in DatasetCard(text).data.license) == has_its_own
    assert bool(why_withheld(manifest)) == manifest.imported
    if manifest.imported:
        assert re.search(r"et al\.", sections["Licences"]), "Credit those who made it."
    elif holds_text(manifest):
        credited = {pin.licence for pin in licences.pins_of(manifest)}
        assert credited == {name for c in manifest.corpora for name in c.licence.split(" AND ")}


def test_every_quoted_section_is_in_the_manual():
    cards = (ROOT / "groundtruth/publishing/cards.toml").read_text(encoding="utf-8")
    assert all(manual.section(found)[1] for found in re.findall(r'"(\S+\.md#\S+)"', cards))


def test_a_card_quotes_the_manual_as_it_is_now(tmp_path, monkeypatch):
    page = shutil.copytree(manual.MANUAL, tmp_path / "site") / "datasets.md"
    page.write_bytes(page.read_bytes().replace(b"# Audit\n", b"# Audit\n\nRead anew.\n"))
    monkeypatch.setattr(manual, "MANUAL", page.parent)
    written = card(groundtruth.load("symbol-python").manifest, {}, None)
    assert sections_of(written)["Audit"].startswith("Read anew.")


def test_a_section_ends_at_the_next_heading_and_its_links_leave_the_manual(tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "MANUAL", write_folder(tmp_path, {"page.md": PAGE}))
    monkeypatch.setattr(addresses, "SITE", None)
    assert manual.section("page.md#page") == ("Page", "Its opening.")
    assert manual.section("page.md#one") == (
        "One",
        "See two, that, [a paper](https://example.org/p) and `f[0](x)`.\n\n"
        "```sh\n# no heading\n```",
    )
    monkeypatch.setattr(addresses, "SITE", "https://example.org")
    assert manual.section("page.md#one")[1].startswith(
        "See [two](https://example.org/page.html#two), [that](https://example.org/other.html#it),"
    )
    with pytest.raises(InputError, match=r"has no heading #once\. Did you mean one"):
        manual.section("page.md#once")


def test_a_twin_does_not_claim_its_namesakes_audit():
    audits = [
        sections_of(card(groundtruth.load(name).manifest, {}, None))["Audit"]
        for name in ["symbol-python", "symbol-python-dev"]
    ]
    assert ["This describes `symbol-python`" in audit for audit in audits] == [False, True]


def test_a_superseded_version_says_so_and_keeps_its_own_headline():
    current = groundtruth.load("freshness-python")
    old, new = (
        card(d.manifest, {}, None) for d in (groundtruth.load("freshness-python@1"), current)
    )
    assert f"superseded by `{current.major_id}`" in old
    assert "superseded by `" not in new
    assert "headline measure is `correctness`" in old
    assert sections_of(old)["Audit"].startswith("*This describes the current version")


def test_evidence_stays_text():
    erratum = {"query_id": "q", "action": "withdraw", "evidence": "<script>|[a](javascript:b)"}
    manifest = replace(groundtruth.load("symbol-python").manifest, errata=[erratum])
    assert sections_of(card(manifest, {}, None))["Errata"].endswith(
        "| q |  | withdrawn | &#60;script&#62;&#124;&#91;a&#93;(javascript:b) |"
    )


def test_a_users_own_code_is_exported_under_no_licence_of_ours_and_never_uploaded(tmp_path):
    contents = build_from_folder("symbol", write_folder(tmp_path / "requests", SHOP))
    write_contents(contents, tmp_path / "set")
    write_export(groundtruth.load(tmp_path / "set"), tmp_path / "out")
    assert DatasetCard.load(tmp_path / "out/README.md").data.license == ["other"]
    assert licences.pins_of(contents.manifest) == []
    with pytest.raises(InputError, match="requests has no licence on record"):
        list(publish([groundtruth.load(tmp_path / "set")], "acme", dry_run=True))


@pytest.mark.slow
def test_a_dataset_replaces_an_export_whole_but_never_a_users_readme(tmp_path):
    dataset = groundtruth.load("symbol-python-dev")
    write_export(groundtruth.load("search-python-dev"), tmp_path)
    write_contents(read_contents(dataset), tmp_path)
    assert files_in(tmp_path) == [
        "dataset.json",
        "gold.parquet",
        "queries.parquet",
        "symbols.parquet",
    ]
    (tmp_path / "README.md").write_text("My notes.")
    with pytest.raises(InputError, match="would be lost"):
        write_export(dataset, tmp_path)
    assert (tmp_path / "README.md").read_text() == "My notes."
