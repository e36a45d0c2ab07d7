import random

import pytest
from markdown_it import MarkdownIt

from groundtruth.host.escaping import markdown_text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("ask @name, see #12", "ask `@name,` see `#12`"),
        ("me@example.com|GH-3", "`me@example.com`&#124;`GH-3`"),
        ("https://example.com www.example.com", "`https://example.com` `www.example.com`"),
        ("success@1 on symbol-python@1.0", "success@1 on symbol-python@1.0"),
    ],
)
def test_what_would_be_linked_is_written_as_code(text, written):
    assert markdown_text(text) == written


def test_any_text_reads_the_same_in_a_table_and_nothing_in_it_is_live():
    draw, parser = random.Random(0), MarkdownIt().enable("table")
    pieces = [" @name", "#12", "https://x.org", "www.x.org", "me@x.org", *"`|\\*_[]()<>& a"]
    for _ in range(200):
        text = "a " + "".join(draw.choices(pieces, k=8)) + " z"
        [cell] = [t for t in parser.parse(f"| {markdown_text(text)} |\n|-|") if t.children]
        assert "".join(part.content for part in cell.children) == text
        assert {part.type for part in cell.children} <= {"text", "code_inline"}
        live = "".join(part.content for part in cell.children if part.type == "text")
        assert not set(live) & set("@#."), text
