"""The search task in the languages whose descriptions are doc comments."""

import random

import pytest

from groundtruth.building.build import build_from_folder
from groundtruth.corpora.opening import open_corpus
from groundtruth.corpora.quoting.prose import first_sentence
from groundtruth.corpora.quoting.quotes import fill
from groundtruth.errors import InputError
from groundtruth.languages import LANGUAGES
from tests.groundtruth.samples import write_folder

TYPESCRIPT = {
    "money.ts": """\
        /**
         * Work out the sales tax on an amount.
         * @param price in cents
         */
        // eslint-disable-next-line
        export function levy(price: number) { return price * 0.2 }
        /** Show a sum with its currency sign. */
        export function render(sum: number): string
        /** Show a sum with its currency sign. */
        export function render(sum: string): string
        export function render(sum: any) { return `$${sum}` }
        /** Split a bill between two diners. */
        export function halve(bill: number) { return bill / 2 }
        export const HELP = "split a bill, between two diners"
        export interface Device {
          /** Switch the mains power back on. */
          start(): void
        }
        export class Till implements Device {
          /** Prepare an empty drawer for coins. */
          constructor() { this.coins = [] }
          /** Switch the mains power back on. */
          start() { this.on = true }
          /** React to a customer who walks away. */
          leave() {}
        }
        /** { a: 1 } --> { b: 2 } shape mapping table. */
        export function remap(a) { return { b: a.a + 1 } }
        """,
    "Badge.jsx": """\
        /** Draw the number of items in a red circle. */
        export const Badge = ({ n }) => <b>{n}</b>
        """,
    "money.test.ts": """\
        /** Check that a fifth goes to the state. */
        function check() { return levy(10) }
        """,
}
RUST = {
    "lib.rs": """\
        //! Everything that a corner shop needs.
        /// Work out the sales tax on an amount.
        ///
        /// ```
        /// assert_eq!(shop::levy(10), 2);
        /// ```
        #[inline]
        pub fn levy(price: u32) -> u32 { price / 5 }
        /// Where shoppers queue and hand over money.
        pub struct Till { coins: u32 }
        pub trait Device {
            /// Switch the mains power back on.
            fn start(&self);
            /// Cut the current after closing time.
            fn stop(&self) { off() }
        }
        /// Count the stock in the back room.
        pub fn audit() { todo!() }
        #[cfg(test)]
        mod tests {
            /// Check that a fifth goes to the state.
            fn check() { levy(10); }
        }
        """,
    "till.rs": """\
        impl Device for Till {
            /// Switch the mains power back on.
            fn start(&self) { on() }
            fn stop(&self) { lock() }
        }
        """,
}
LEVY = "Work out the sales tax on an amount."


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            TYPESCRIPT,
            {
                LEVY: {"money.ts::levy": "right"},
                "Show a sum with its currency sign.": {"money.ts::render": "right"},
                "Draw the number of items in a red circle.": {"Badge.jsx::Badge": "right"},
            },
        ),
        (
            RUST,
            {
                LEVY: {"lib.rs::levy": "right"},
                "Where shoppers queue and hand over money.": {
                    "lib.rs::Till": "right",
                    "till.rs::Till.start<Device>": "neutral",
                    "till.rs::Till.stop<Device>": "neutral",
                },
            },
        ),
    ],
    ids=["typescript", "rust"],
)
def test_only_what_singles_out_its_target_unseen_is_asked(files, expected, tmp_path, cache):
    contents = build_from_folder("search", write_folder(tmp_path / "shop", files))
    gold = {
        q.text: {g.symbol_id: g.label for g in contents.gold if g.query_id == q.query_id}
        for q in contents.queries
    }
    assert gold == expected
    (record,) = contents.manifest.corpora
    assert fill(record, [q.quote for q in contents.queries]) == list(gold)
    shown = b"".join(open_corpus(record).files.values())
    assert not any(mark in shown for mark in (b"/**", b"///", b"//!", b"assert_eq"))


def test_code_without_doc_comments_is_refused(tmp_path, cache):
    folder = write_folder(tmp_path / "bare", {"a.rs": "// Add one to any number.\nfn f() { 1 }\n"})
    with pytest.raises(InputError, match="the search task asks with doc comments"):
        build_from_folder("search", folder)


@pytest.mark.parametrize(
    ("language", "comment", "sentence"),
    [
        ("typescript", "/** Wraps {@link Box} or {@link a.B a bag}. */", "Wraps Box or a bag."),
        ("typescript", "/**\n * Adds <b>two</b>\n * sums @param a one\n */", "Adds two sums."),
        ("typescript", "/** @description Loads @scope/name. More. */", "Loads @scope/name."),
        ("typescript", "/** @deprecated Use another. */", ""),
        ("rust", "/// Reads [`Box`], [Bag] or [it](a::b).", "Reads Box, Bag or it."),
        (
            "rust",
            "/// Reads `[Package]`\r\n/// at a[0]\r\n/// # Errors",
            "Reads [Package] at a[0].",
        ),
        ("rust", "/// ```\n/// let a = 1;\n/// ```", ""),
    ],
)
def test_a_description_has_no_markup(language, comment, sentence):
    described = LANGUAGES[language].docs.read(f"{comment}\ncode\n".encode())
    assert {n: first_sentence(text) for n, text in described.items()} == {
        comment.count("\n") + 2: sentence
    }


@pytest.mark.parametrize(
    ("language", "path", "pieces"),
    [
        (
            "typescript",
            "a.ts",
            [
                "/** secret é */",
                "  /**\n * secret\n */",
                "/** secret */ kept()",
                "/**/ kept()",
                "/* kept\n/** kept */",
                "kept('/** é */')",
                "/// <kept />",
                "",
            ],
        ),
        (
            "rust",
            "a.rs",
            [
                "/// secret é",
                "  //! secret",
                "/** secret\n*/ fn kept() {}",
                "//// kept",
                "/*\n/// kept */",
                "/** kept /* a */ b */",
                'const A: &str = "/// kept";',
                "",
            ],
        ),
    ],
)
def test_blanking_keeps_all_code_on_its_lines(language, path, pieces):
    draw, one = random.Random(0), LANGUAGES[language]
    for _ in range(100):
        text = draw.choice(["", "\ufeff"]) + "\n".join([*draw.choices(pieces, k=6), ""])
        source = text.replace("\n", draw.choice(["\n", "\r\n"])).encode()
        blanked = one.docs.blank(source, 2)
        assert b"secret" not in blanked
        kept = [[b"kept" in line for line in data.split(b"\n")] for data in (source, blanked)]
        assert kept[0] == kept[1]
        assert one.same_code(path, source, blanked)
