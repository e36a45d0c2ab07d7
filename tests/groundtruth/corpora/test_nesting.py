"""A file whose brackets nest too deeply is left out before any parser sees it."""

from groundtruth.corpora.checkout import folder_corpus
from tests.groundtruth.samples import write_folder


def test_a_file_nested_over_500_deep_is_left_out_and_named(tmp_path, capsys):
    files = {
        "deep.py": "x = " + "(\n" * 501 + ")\n" * 501,
        "limit.py": "x = " + "[\n" * 500 + "]\n" * 500,
        "strings.py": "x = '('  # :-(\n" * 600,
    }
    folder = write_folder(tmp_path / "nested", files)
    assert sorted(folder_corpus(folder).files) == ["limit.py", "strings.py"]
    assert "Left out (brackets nested over 500 deep): 'deep.py'." in capsys.readouterr().err
    assert len(folder_corpus(folder, edition=1).files) == 3
