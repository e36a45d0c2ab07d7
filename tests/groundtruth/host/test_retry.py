import time

import pytest

from groundtruth.host.retry import TemporaryError, retry_after_seconds, with_retries


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


def failing(*errors):
    left = list(errors)

    def call():
        if left:
            raise left.pop(0)
        return "done"

    return call


def test_the_wait_doubles_unless_the_server_names_one(waits):
    call = failing(TemporaryError("a"), TemporaryError("b", 0.5), TemporaryError("c"))
    assert with_retries(call, tries=4)() == "done"
    assert waits == [1, 0.5, 4]


def test_the_last_failure_is_raised(waits):
    with pytest.raises(TemporaryError, match="b"):
        with_retries(failing(TemporaryError("a"), TemporaryError("b")), tries=2)()
    assert waits == [1]


@pytest.mark.parametrize("error", [TemporaryError("busy", 61), ValueError("lasting")])
def test_too_long_a_wait_or_another_error_is_raised_at_once(waits, error):
    with pytest.raises(type(error)):
        with_retries(failing(error), tries=9, longest_wait=60)()
    assert waits == []


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(" 2.5", 2.5), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None), (None, None)],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert retry_after_seconds(header) == seconds
