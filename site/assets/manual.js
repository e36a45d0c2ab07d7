// This script lets a reader search for a flag such as --strip-prefix, and keeps it on one line.

// The theme's search reads a leading dash as "leave this word out". So the box shows what was
// typed, but gives the theme a query that requires the flag. The theme unescapes a query twice.
// The separator in mkdocs.yml keeps a flag's leading dashes in the index.
const searchBox = document.querySelector(".md-search__input");
if (searchBox) {
  const typed = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  const flags = /(?<!\S)(--(?=\w)|-(?=\w\b))(\w+)([\w-]*)/g;
  const required = (_, dashes, word, rest) =>
    `+${String.raw`\\\-`.repeat(dashes.length)}${word}*${rest.replaceAll("-", " ")}`;
  Object.defineProperty(searchBox, "value", {
    get: () => typed.get.call(searchBox).replace(flags, required),
    set: typed.set,
  });
}

// A browser may break a line after any hyphen, and CSS cannot forbid that for flags alone.
for (const code of document.querySelectorAll(".md-typeset :not(pre) > code")) {
  if (code.children.length) continue;
  const parts = code.textContent.split(/(?<![\w-])(--?[a-z][\w-]*)/i);
  if (parts.length === 1) continue;
  const flag = (textContent) =>
    Object.assign(document.createElement("span"), { className: "flag", textContent });
  code.replaceChildren(...parts.map((part, at) => (at % 2 ? flag(part) : part)));
}
