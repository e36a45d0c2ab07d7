// What the Compare and Queries pages share: loading data, making elements, and the address.
// The build works out every figure. Text enters a page only as text, never as HTML.

const evidence = (() => {
  const index = document.querySelector('script[src$="data/index.js"]').data;
  const root = document.getElementById("evidence");
  const loaded = new Map();

  /** Load data/PART/PART.js. It is a script, since a page in a folder may not fetch. */
  function load(...parts) {
    const file = `data/${parts.map(encodeURIComponent).join("/")}.js`;
    if (!loaded.has(file)) {
      const loading = new Promise((resolve, reject) => {
        const script = element("script", { src: `${file}?${index.digest}` });
        script.onload = () => resolve(script.data);
        script.onerror = () => {
          loaded.delete(file);
          reject(new Error(`The file ${file} did not load. Reload the page to try again.`));
        };
        document.head.append(script);
      });
      loaded.set(file, loading);
    }
    return loaded.get(file);
  }

  const isShown = (value) => value !== null && value !== undefined && value !== false;
  const nodes = (children) => children.flat(Infinity).filter(isShown);

  /** Make an element from a tag such as "td.words". Children may be nested lists, or false. */
  function element(tag, attributes, ...children) {
    const [name, ...classes] = tag.split(".");
    const made = document.createElement(name);
    if (classes.length) made.classList.add(...classes);
    for (const [key, value] of Object.entries(attributes ?? {})) {
      if (isShown(value)) made.setAttribute(key, value);
    }
    made.append(...nodes(children));
    return made;
  }

  function address(page, choices) {
    const query = new URLSearchParams(Object.entries(choices).filter(([, value]) => value));
    return `${page}.html?${query}`.replaceAll("%3A", ":").replaceAll("%40", "@").replace(/\?$/, "");
  }

  const link = (href, ...children) => element("a", { href }, children);
  const system = (name) => index.systems.find((one) => one.name === name);
  const count = (number) => number.toLocaleString("en");
  const counted = (number, one, many) => `${count(number)} ${number === 1 ? one : many}`;
  const joined = (items, between = ", ") => items.map((item, at) => [at > 0 && between, item]);
  const signs = (marks) => marks.map(([sign, title]) => element("sup", { title }, sign));
  const notice = (...words) => element("p.notice", { role: "alert" }, words);

  /** Show a name or a path, which may break after a slash or a colon. */
  function code(text) {
    return element("code", null, text.split(/(?<=\/|::)/).map((part) => [part, element("wbr")]));
  }

  function legendOf(marks) {
    const meanings = [...new Map(marks)].map(([sign, meaning]) => [element("b", null, sign), ` ${meaning}. `]);
    return meanings.length > 0 && element("p.legend", null, meanings);
  }

  /** Each option has a value, a text and perhaps a group. `choose` is given the new value. */
  function menu(id, label, options, chosen, choose) {
    const select = element("select", { id });
    const groups = new Map();
    for (const { value, text, group } of options) {
      if (group && !groups.has(group)) {
        groups.set(group, select.appendChild(element("optgroup", { label: group })));
      }
      (groups.get(group) ?? select).append(element("option", { value }, text));
    }
    select.value = options.some(({ value }) => value === chosen) ? chosen : options[0].value;
    select.addEventListener("change", () => choose(select.value));
    return element("div.picker", null, element("label", { for: id }, label), select);
  }

  let view, shownFor;

  async function show() {
    const query = (shownFor = location.search);
    const given = [...new URLSearchParams(query)].filter(([, value]) => value);
    root.setAttribute("aria-busy", "true");
    const content = index.boards.length
      ? await view(Object.fromEntries(given)).catch((error) => notice(error.message))
      : notice("No board has a run yet.");
    // The reader may have chosen again while the data loaded.
    if (query !== shownFor) return;
    const focused = root.contains(document.activeElement) && document.activeElement.id;
    root.replaceChildren(...nodes([content]));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    root.setAttribute("aria-busy", "false");
  }

  function go(to) {
    history.pushState(null, "", to);
    show();
  }

  /** Start a page. `render` turns the choices in the address into its content. */
  async function start(render) {
    view = render;
    addEventListener("popstate", () => location.search !== shownFor && show());
    await show();
    const [arrival] = performance.getEntriesByType("navigation");
    if (arrival?.type === "navigate") document.querySelector(`#evidence [id="${CSS.escape(location.hash.slice(1))}"]`)?.scrollIntoView();
  }

  return { index, load, element, address, link, system, count, counted, joined, signs, notice, code, legendOf, menu, go, start };
})();
