import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from groundtruth.errors import InputError
from groundtruth.host import records
from groundtruth.host.records import read_records


def test_a_small_gzip_that_expands_hugely_is_refused_unparsed(tmp_path):
    file = tmp_path / "cases.jsonl.gz"
    file.write_bytes(gzip.compress(b'{"a": 1, "b": 2}\n' * 60_000) * 1500)
    with pytest.raises(InputError, match=r"cases\.jsonl\.gz: expands past the limit of "):
        read_records(file, "ab")


def test_a_parquet_file_that_repeats_a_long_value_is_refused(tmp_path):
    file = tmp_path / "cases.parquet"
    column = pa.DictionaryArray.from_arrays([0] * 50_000, ["x" * 100_000])
    pq.write_table(pa.table({"a": column}), file, store_schema=False)
    with pytest.raises(InputError, match="expands past the limit of 100 times its size"):
        read_records(file, "ab")


@pytest.mark.parametrize(
    ("limit", "most", "said"),
    [("MAX_RECORDS", 3, "2 records"), ("MAX_LINES", 4, "3 lines"), ("MAX_BYTES", 16, "0 MiB")],
)
def test_a_file_at_a_limit_is_read_and_one_past_it_is_not(tmp_path, monkeypatch, limit, most, said):
    file = tmp_path / "cases.csv"
    file.write_bytes(b"a,b\n1,2\n3,4\n5,6\n")
    monkeypatch.setattr(records, limit, most)
    assert len(read_records(file, "ab")) == 3
    monkeypatch.setattr(records, limit, most - 1)
    with pytest.raises(InputError, match=f"the limit of {said}"):
        read_records(file, "ab")
