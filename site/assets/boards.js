// Sorting and scrolling for the site's tables, which read in full without this script.

// The address holds what the reader chose, so that Back and a shared link both keep it.
function keepInAddress(name, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  address.search = address.search.replaceAll("%2C", ",");
  history.replaceState(history.state, "", address);
}

const slug = (text) => text.trim().toLowerCase().replace(/[^a-z0-9@]+/g, "-");
const sortName = (heading) => `sort-${slug(heading.closest(".scroll").getAttribute("aria-label"))}`;

function sortKey(row, column, isWords) {
  const cell = row.cells[column];
  if (isWords) return cell.textContent.trim();
  if (cell.dataset.sort === undefined) return null;
  return cell.dataset.sort === "inf" ? Number.MAX_VALUE : Number(cell.dataset.sort);
}

function sortBy(heading, rising) {
  const isWords = heading.classList.contains("words");
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");

  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => [sortKey(row, heading.cellIndex, isWords), row]);
  keyed.sort(([a], [b]) => {
    // A row with no figure comes last in both directions.
    if (a === null || b === null) return (a === null) - (b === null);
    return (rising ? 1 : -1) * (isWords ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  });
  body.append(...keyed.map(([, row]) => row));
}

for (const heading of document.querySelectorAll(".sortable th[scope=col]:not([data-unsorted])")) {
  const button = document.createElement("button");
  if (heading.querySelector("a")) {
    button.setAttribute("aria-label", `Sort by ${heading.textContent}`);
  } else {
    button.append(...heading.childNodes);
  }
  heading.append(button);
  const column = slug(heading.textContent);
  button.addEventListener("click", () => {
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : heading.matches(".words, [data-low-first]");
    sortBy(heading, rising);
    keepInAddress(sortName(heading), rising ? column : `-${column}`);
  });
  const kept = new URLSearchParams(location.search).get(sortName(heading));
  if (kept === column || kept === `-${column}`) sortBy(heading, kept === column);
}

// A table that is too wide keeps its names in view, and scrolls by whole columns, so that the
// names never cover the first digits of a figure.
function pinNames(region) {
  const table = region.querySelector(".figures:not(.wordy)");
  const name = table?.querySelector("tbody th");
  if (!name) return;
  region.classList.remove("pinned");
  table.style.borderRightWidth = "";
  const hidden = region.scrollWidth - region.clientWidth;
  const width = name.getBoundingClientRect().width;
  // A very long name would leave no room for the figures.
  if (hidden <= 0 || width > region.clientWidth / 2) return;
  const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  const start = table.getBoundingClientRect().left + width;
  const stops = headings.map((heading) => heading.getBoundingClientRect().left - start);
  const lastStop = stops.find((stop) => stop >= hidden) ?? hidden;
  table.style.borderRightWidth = `${Math.ceil(lastStop - hidden)}px`;
  headings[name.cellIndex].classList.add("names");
  region.style.scrollPaddingLeft = `${width}px`;
  region.classList.add("pinned");
}

const pinAllNames = () => document.querySelectorAll(".scroll").forEach(pinNames);
pinAllNames();
addEventListener("resize", pinAllNames);

for (const current of document.querySelectorAll(".switcher [aria-current]")) {
  const menu = current.parentElement;
  menu.scrollLeft = current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2;
}

// On a page of one language, the menu leads to that language's figures.
const languageMenu = document.querySelector(".languages[data-suffix]");
for (const link of languageMenu ? document.querySelectorAll(".md-tabs a, .md-nav a") : []) {
  const page = link.href.match(/\/(index|tokens|indexing)\.html$/);
  if (page && !/\/(boards|systems)\/index\.html$/.test(link.href)) {
    link.href = link.href.replace(/\.html$/, `${languageMenu.dataset.suffix}.html`);
  }
}

// What the theme leaves out: a name for its search dialog, and a keyboard's way to scroll.
document.querySelector(".md-search")?.setAttribute("aria-label", "Search");
addEventListener("load", () => {
  for (const wide of document.querySelectorAll("pre > code, .md-typeset__scrollwrap")) {
    if (wide.scrollWidth > wide.clientWidth) wide.tabIndex = 0;
  }
});
