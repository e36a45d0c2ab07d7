from hypothesis import given, settings
from hypothesis import strategies as st

from submissions import Hit, Request
from submissions.replies.find_policy import apply_find_policy, module_paths


def kept(hits, name="get", **scope):
    request = Request(operation="find", name=name, **scope)
    return [hit.start_line for hit in apply_find_policy(request, hits)]


def test_near_names_are_used_only_when_no_name_is_exact():
    hits = [Hit("a.py", 1, symbol="get_all"), Hit("a.py", 2, symbol="A.get"), Hit("a.py", 3)]
    assert kept(hits) == [2, 3]
    assert kept(hits, name="gett") == [1, 2, 3]


def test_a_class_scope_drops_only_what_the_reply_places_elsewhere():
    hits = [
        Hit("a.py", 1, symbol="Other.get"),
        Hit("a.py", 2, symbol="get", owner=""),
        Hit("a.py", 3, symbol="get"),
        Hit("a.py", 4, symbol="Outer::Client::get"),
        Hit("a.py", 5, owner="Client"),
    ]
    assert kept(hits, scope="Client") == [3, 4, 5]


def test_an_exact_name_out_of_scope_does_not_let_near_names_in():
    hits = [Hit("a.py", 1, symbol="Other.get"), Hit("a.py", 2, symbol="Client.get_all")]
    assert kept(hits, scope="Client") == []


def test_a_module_scope_matches_whole_folders():
    hits = [Hit("shop/a.py", 1), Hit("shopping/a.py", 2), Hit("tests/shop/a.py", 3)]
    assert kept(hits, scope="shop", scope_path="shop") == [1]


def test_a_method_is_outside_the_scope_of_its_module():
    symbols = ["Client.get", "get", "shop.api.get"]
    hits = [Hit("shop/api.py", n, symbol=symbol) for n, symbol in enumerate(symbols, 1)]
    assert kept(hits, scope="shop", scope_path="shop") == [2, 3]


def test_a_dotted_name_means_its_shallowest_path():
    paths = module_paths(["tests/apps/shop/x.py", "src/shop/api.py", "src/shop/db/__init__.py"])
    assert [paths.get(name) for name in ("shop", "shop.api", "shop.db", "Shop", "src.api")] == [
        "src/shop",
        "src/shop/api.py",
        "src/shop/db",
        None,
        None,
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([None, "get", "A.get", "B.get", "A.put"])), st.sampled_from("AB"))
def test_the_policy_never_adds_or_reorders(symbols, scope):
    lines = kept([Hit("a.py", n, symbol=symbol) for n, symbol in enumerate(symbols)], scope=scope)
    assert lines == sorted(set(lines))
    assert len(lines) <= min(10, len(symbols))
