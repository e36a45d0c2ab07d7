// This script lets a reader search for a flag such as --strip-prefix, and keeps it on one line.

// The theme's search reads a leading dash as "leave this word out", and finds nothing for two.
// These listeners capture, so they drop the dashes before the theme reads the box.
function dropFlagDashes({ target: box }) {
  if (!box.matches?.(".md-search__input")) return;
  const dashes = /(?<=^|[\s"])--(?=\w)/g;
  if (!box.value.match(dashes)) return;
  const fromEnd = box.value.length - box.selectionEnd;
  box.value = box.value.replace(dashes, "");
  const caret = Math.max(0, box.value.length - fromEnd);
  box.setSelectionRange(caret, caret);
}
for (const event of ["input", "focus"]) addEventListener(event, dropFlagDashes, true);

// A browser may break a line after any hyphen, and CSS cannot forbid that for flags alone.
for (const code of document.querySelectorAll(".md-typeset :not(pre) > code")) {
  if (code.children.length) continue;
  const parts = code.textContent.split(/(?<![\w-])(--?[a-z][\w-]*)/i);
  if (parts.length === 1) continue;
  const flag = (textContent) =>
    Object.assign(document.createElement("span"), { className: "flag", textContent });
  code.replaceChildren(...parts.map((part, at) => (at % 2 ? flag(part) : part)));
}
