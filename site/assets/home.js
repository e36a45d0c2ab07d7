// The home page's filters. The answers for each kind and licence are files that the build wrote.

const choices = document.querySelector("form.choices");
const answersTable = document.querySelector("table.answers");
const loadedAnswers = new Map();
let shownAnswers = "any-any";

const ticked = () => [...choices.querySelectorAll(":checked[name=tasks]")].map((box) => box.value);
const admits = (select, value) => select.selectedOptions[0].dataset.admits.split(" ").includes(value);

// Each file of answers calls this.
function takeAnswers(key, html) {
  loadedAnswers.set(key, html);
  showChoice();
}

function showAnswers(key) {
  if (key === shownAnswers) return;
  if (loadedAnswers.has(key)) {
    for (const body of [...answersTable.tBodies]) body.remove();
    answersTable.insertAdjacentHTML("beforeend", loadedAnswers.get(key));
    shownAnswers = key;
  } else {
    const script = document.createElement("script");
    script.src = choices.dataset.answers.replace("KEY", key);
    document.head.append(script);
  }
}

function filterGrid(isWanted) {
  const grid = document.querySelector("table.grid-of-boards");
  const [groups, headings] = grid.tHead.rows;
  const shown = [...headings.cells].map(({ dataset }) => !dataset.task || isWanted(dataset.task));
  for (const row of [headings, ...grid.tBodies[0].rows]) {
    [...row.cells].forEach((cell, column) => (cell.hidden = !shown[column]));
  }
  let column = 1;
  for (const group of groups.querySelectorAll("th")) {
    group.dataset.span ??= group.colSpan;
    const count = shown.slice(column, (column += Number(group.dataset.span))).filter(Boolean).length;
    group.hidden = count === 0;
    group.colSpan = count || 1;
  }
  grid.classList.toggle("few", shown.filter(Boolean).length < 10);
  for (const row of grid.tBodies[0].rows) {
    const { kind, licence } = row.cells[0].dataset;
    row.hidden = !(admits(choices.kind, kind) && admits(choices.licence, licence));
  }
}

function showChoice() {
  const key = `${choices.kind.value}-${choices.licence.value}`;
  showAnswers(key);
  answersTable.setAttribute("aria-busy", key !== shownAnswers);
  const tasks = ticked();
  const isWanted = (task) => tasks.length === 0 || tasks.includes(task);
  for (const body of answersTable.tBodies) {
    for (const row of body.querySelectorAll("[data-task]")) row.hidden = !isWanted(row.dataset.task);
    body.hidden = !body.querySelector("[data-task]:not([hidden])");
  }
  filterGrid(isWanted);
  for (const link of document.querySelectorAll(".languages a")) link.search = location.search;
  pinAllNames();
}

function keepChoice() {
  keepInAddress("tasks", ticked().join(","));
  for (const { name, value } of [choices.kind, choices.licence]) {
    keepInAddress(name, value === "any" ? "" : value);
  }
  showChoice();
}

if (choices) {
  const asked = new URLSearchParams(location.search);
  const tasks = (asked.get("tasks") ?? "").split(",");
  for (const box of choices.querySelectorAll("[name=tasks]")) box.checked = tasks.includes(box.value);
  for (const select of [choices.kind, choices.licence]) {
    select.value = asked.get(select.name);
    if (select.selectedIndex < 0) select.value = "any";
  }
  choices.addEventListener("change", keepChoice);
  // A form is reset only after its event.
  choices.addEventListener("reset", () => setTimeout(keepChoice));
  choices.hidden = false;
  showChoice();
}
