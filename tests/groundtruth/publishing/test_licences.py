from dataclasses import replace

import groundtruth
from groundtruth.corpora.pins import pins
from groundtruth.host.registries import Npm
from groundtruth.publishing import licences
from tests.groundtruth.samples import sha256, tar_gz


def test_the_notice_of_an_npm_pin_comes_from_npm(index, monkeypatch):
    archive = tar_gz({"package/LICENSE": "Copyright the shop", "package/index.ts": ""})
    pin = replace(pins()["query-core"], sha256=sha256(archive))
    monkeypatch.setattr(licences, "pins", lambda: {pin.name: pin})
    monkeypatch.setattr(Npm, "_save", lambda self, project, version, to: to.write_bytes(archive))

    notices = licences.notices(groundtruth.load("symbol-typescript-dev").manifest)
    assert notices == "==== tanstack-query-core-5.62.0.tgz: LICENSE ====\n\nCopyright the shop\n"
    assert index.requests == []
