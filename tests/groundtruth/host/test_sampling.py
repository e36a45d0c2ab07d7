import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundtruth.host.sampling import SeededRandom, take, trim


def test_the_order_is_that_of_sha256():
    # From: for x in a b c d; do printf "0\n$x" | sha256sum; done
    assert SeededRandom("0").shuffled("abcd") == list("dabc")


@pytest.mark.slow
@given(st.sets(st.text()), st.text())
@settings(derandomize=True, deadline=None)
def test_a_new_item_does_not_reorder_the_others(items, newcomer):
    with_it = SeededRandom("0").shuffled(sorted(items | {newcomer}, reverse=True))
    assert [item for item in with_it if item in items] == SeededRandom("0").shuffled(items)


def test_rationed_items_beyond_their_share_are_passed_over():
    assert take("aBCdEfgh", 5, str.isupper, 20) == ["a", "B", "d", "f", "g"]


def test_trimming_drops_the_last_of_a_kind_and_no_more_than_it_must():
    assert trim("AbCdEfg", [str.isupper], 20) == ["A", "b", "d", "f", "g"]


@given(st.lists(st.sampled_from(["", "", "", "t", "n", "tn"])))
@settings(derandomize=True, deadline=None)
def test_after_trimming_no_kind_exceeds_its_share(items):
    kept = trim(items, [lambda item: "t" in item, lambda item: "n" in item], 15)
    assert all(100 * "".join(kept).count(kind) <= 15 * len(kept) for kind in "tn")
    assert kept.count("") == items.count("")
