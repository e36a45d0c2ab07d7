import pytest

from groundtruth import InputError
from groundtruth.host.records import read_records
from groundtruth.host.text import read_text

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_any_form_of_unicode_gives_the_same_text_and_records(tmp_path, encoding, mark):
    file = tmp_path / "file"
    file.write_bytes(f"{mark}a,b\r\ncafé,2\r\x1a".encode(encoding))
    assert read_text(file) == "a,b\ncafé,2\n"
    assert [record.fields for record in read_records(file, "ab")] == [{"a": "café", "b": "2"}]


def test_another_encoding_is_refused_at_its_line_and_never_guessed(tmp_path):
    (tmp_path / "file").write_bytes("a\ncafé".encode("cp1252"))
    with pytest.raises(InputError, match="file:2: not UTF-8"):
        read_text(tmp_path / "file")
