// The Queries page. queries.html?board=BOARD lists a board's queries, and &query=ID shows one.
// A list takes the filters corpus, stratum, right, wrong, and won with lost, and a page number.

(() => {
  const { index, load, element, address, link, system, count, counted, joined } = evidence;
  const { signs, notice, code, legendOf, menu, go } = evidence;

  const ON_A_PAGE = 20;
  const RIGHT = 0, LEFT_OUT = -1;
  const RESULTS = {
    r: { sign: "✓", words: "right" },
    p: { sign: "◐", words: "partly right" },
    w: { sign: "✗", words: "wrong" },
    "-": { sign: "–", words: "left out" },
  };

  /** The data holds a small number for each query as one letter, which is "0" for 0. */
  const numberAt = (letters, query) => letters.charCodeAt(query) - 48;
  const corpusOf = (board, query) => board.corpora[numberAt(board.corpusOf, query)];
  const stratumOf = (board, query) => board.strata[numberAt(board.stratumOf, query)];
  const titleOf = (name) => system(name).title;
  const versioned = ({ name, version }) => (version && !name.includes(version) ? `${name} ${version}` : name);
  const listAddress = (board, filters) => address("queries", { ...filters, board: board.page });
  const prose = (text) => text.split("`").map((part, at) => (at % 2 ? code(part) : part));

  function boardMenu(chosen, filters = {}) {
    const options = index.boards.map((board) => {
      const group = board.superseded ? "Superseded" : board.languageTitle;
      return { value: board.page, text: `${board.page}: ${board.question}`, group };
    });
    const choose = (page) => {
      const { systems } = index.boards.find((board) => board.page === page);
      const kept = ["right", "wrong"].filter((key) => systems.includes(filters[key]));
      go(address("queries", { board: page, ...Object.fromEntries(kept.map((key) => [key, filters[key]])) }));
    };
    return menu("board", "Board", chosen ? options : [{ value: "", text: "Choose a board" }, ...options], chosen, choose);
  }

  function filterMenus(board, filters) {
    const filter = (key, label, any, options) => {
      const choose = (value) => go(listAddress(board, { ...filters, [key]: value, page: null }));
      return menu(key, label, [{ value: "", text: any }, ...options], filters[key], choose);
    };
    const systems = board.systems.map(({ name }) => ({ value: name, text: titleOf(name) }));
    return element("div.pickers", null,
      boardMenu(board.page, filters),
      filter("corpus", "Corpus", "All", board.corpora.map((one) => ({ value: one.name, text: versioned(one) }))),
      filter("stratum", "Stratum (kind of query)", "All", board.strata.map(({ name }) => ({ value: name, text: name }))),
      filter("right", "Right", "Any system", systems),
      filter("wrong", "Wrong or partly right", "Any system", systems),
    );
  }

  function aboutBoard(board) {
    return element("p.about", null,
      link(`boards/${board.page}.html`, board.dataset), " asks “", board.question, "” ",
      `A system got a query right if ${board.right}.`,
      board.superseded && [" ", element("b", null, "A later version has superseded this board.")],
    );
  }

  function faultIn(board, filters) {
    const known = { corpus: board.corpora, stratum: board.strata };
    for (const key of ["corpus", "stratum", "right", "wrong", "won", "lost"]) {
      if (filters[key] && !(known[key] ?? board.systems).some(({ name }) => name === filters[key])) {
        return `This board has no ${known[key] ? key : "system"} named “${filters[key]}”.`;
      }
    }
    if (!filters.won !== !filters.lost) return "The address must name both the system that won and the one that lost.";
  }

  async function matching(board, filters) {
    const [right, wrong, won, lost] = await Promise.all(["right", "wrong", "won", "lost"].map((key) => {
      return filters[key] && load("queries", board.page, "places", filters[key]);
    }));
    return [...Array(board.corpusOf.length).keys()].filter((query) =>
      (!filters.corpus || corpusOf(board, query).name === filters.corpus) &&
      (!filters.stratum || stratumOf(board, query).name === filters.stratum) &&
      (!right || numberAt(right, query) === RIGHT) &&
      (!wrong || numberAt(wrong, query) > RIGHT) &&
      (!won || (numberAt(won, query) !== LEFT_OUT && numberAt(won, query) < numberAt(lost, query))));
  }

  function result(letter, ...words) {
    const { sign, words: meaning } = RESULTS[letter];
    return element("span.result", { "data-result": meaning },
      element("span", { role: "img", "aria-label": `${meaning}:` }, sign), " ", words.length ? words : meaning);
  }

  async function listed(board, query, filters) {
    const file = await load("queries", board.page, "list", Math.floor(query / board.inAFile));
    const { id, text, wording, answer, more, results } = file[query % board.inAFile];
    const to = address("queries", { board: board.page, query: id, system: filters.wrong ?? filters.lost });
    const name = `query ${id.split(":").at(-1)}`;
    const facts = [versioned(corpusOf(board, query)), stratumOf(board, query).name, text && name];
    return element("li", { "data-query": id },
      element("div", null, link(to, text ? code(text) : name), !text && " (its words are not reprinted)", element("small", null, facts.filter(Boolean).join(" · "))),
      element("div", null, element("small.label", null, "gold "), wording, " ", answer && code(answer), more > 0 && ` and ${count(more)} more`),
      element("div.results", null, board.systems.map(({ name, marks }, at) => [result(results[at], titleOf(name), signs(marks)), " "])),
    );
  }

  function pager(board, filters, page, pages) {
    const step = (to, text) => {
      return to !== page && to >= 1 && to <= pages && link(listAddress(board, { ...filters, page: to > 1 && to }), text);
    };
    return pages > 1 && element("nav.pager", { "aria-label": "Pages of queries" },
      step(1, "First"), step(page - 1, "Previous"),
      element("span", null, `Page ${count(page)} of ${count(pages)}`),
      step(page + 1, "Next"), step(pages, "Last"),
    );
  }

  async function list(board, choices) {
    const filters = { board: board.page, ...choices };
    const top = [filterMenus(board, filters), aboutBoard(board)];
    const everything = link(listAddress(board), "Show all its queries");
    const fault = faultIn(board, filters);
    if (fault) return [top, notice(fault, " ", everything, ".")];

    const found = await matching(board, filters);
    const pages = Math.max(Math.ceil(found.length / ON_A_PAGE), 1);
    const page = Number(filters.page ?? 1);
    if (!Number.isInteger(page) || page < 1 || page > pages) {
      const first = link(listAddress(board, { ...filters, page: null }), "Go to the first");
      return [top, notice(`This list has no page “${filters.page}”. `, first, ".")];
    }
    const some = found.slice((page - 1) * ON_A_PAGE, page * ON_A_PAGE);
    const items = await Promise.all(some.map((query) => listed(board, query, filters)));
    const total = board.corpusOf.length;
    const isFiltered = ["corpus", "stratum", "right", "wrong", "won"].some((key) => filters[key]);
    const meaning = board.strata.find(({ name }) => name === filters.stratum)?.meaning;
    return [
      top,
      element("div.found", null,
        element("p", { role: "status" },
          element("b", null, isFiltered && `${count(found.length)} of `, counted(total, "query", "queries")),
          filters.won && `, where ${titleOf(filters.won)} scores higher than ${titleOf(filters.lost)}`,
          meaning && [", in the stratum “", prose(meaning), "”"], ". ",
          isFiltered && [link(listAddress(board), "Clear the filters"), "."],
        ),
        element("p.results", null, Object.keys(RESULTS).filter((letter) => board.isScript ? letter !== "p" : letter !== "-").map((letter) => [result(letter), " "])),
      ),
      element("ol.queries", null, items),
      pager(board, filters, page, pages),
      legendOf(board.systems.flatMap(({ marks }) => marks)),
      element("p.legend", null, element("a", { href: `boards/${board.page}.queries.csv`, download: "" }, "Download all this board's queries and scores"), " as CSV."),
    ];
  }

  function gold({ wording }, { answers }, isScript) {
    if (!answers.length) return wording;
    const items = answers.map((answer) => element("li", null, wording, " ", joined(answer.map(code), " or ")));
    return [isScript && !wording && "after the change:", element("ul.gold", null, items)];
  }

  function replies(board, { results }, detail, reasons) {
    // A script's queries are timed from the edit, so the time of one reply would mislead.
    const headings = ["system", "result", "score", "tokens", ...(board.isScript ? [] : ["ms"]), "what happened"];
    const rows = board.systems.map(({ name, marks }, at) => {
      const [score, tokens, ms, reason] = detail.replies[at];
      return element("tr", null,
        element("th", { scope: "row" }, link(`systems/${encodeURIComponent(name)}.html`, titleOf(name)), signs(marks)),
        element("td", null, result(results[at])),
        Object.entries({ score, tokens, ...(board.isScript ? {} : { ms }) }).map(([label, figure]) => element("td.number", { "data-label": label }, figure)),
        element("td.reason", null, reasons[reason]),
      );
    });
    return element("table.replies", { "aria-label": "Each system's result" },
      element("thead", null, element("tr", null, headings.map((text) => element("th", { scope: "col" }, text)))),
      element("tbody", null, rows),
    );
  }

  function commands(board, choices, { argument }) {
    const chosen = board.systems.find(({ name }) => name === choices.system) ?? board.systems[0];
    const options = board.systems.map(({ name, version }) => ({ value: name, text: `${titleOf(name)} ${version}` }));
    const choose = (name) => go(address("queries", { ...choices, system: name }));
    const block = (...lines) => element("pre.command", null, lines.filter(Boolean).join("\n"));
    return [
      element("h2", null, "Reproduce it"),
      element("div.pickers", null, menu("system", "System", options, chosen.name, choose)),
      element("p", null, "This prints the question, the whole gold and each stored hit, with the reason for its label."),
      block(board.prepare, `${chosen.explain} ${argument}`),
      chosen.ask
        ? [element("p", null, "This asks the tool again, in the version that its entry now pins, and explains the new reply."), block(`${chosen.ask} ${argument}`)]
        : element("p", null, "This system submits its predictions only, so it cannot be asked again from here."),
    ];
  }

  async function one(board, choices) {
    const number = Math.max(board.firstIds.findLastIndex((id) => id <= choices.query), 0);
    const [file, details] = await Promise.all(["list", "detail"].map((part) => load("queries", board.page, part, number)));
    const at = file.findIndex(({ id }) => id === choices.query);
    const all = link(listAddress(board), `All queries of ${board.dataset}`);
    if (at < 0) return notice(`This board has no query “${choices.query}”. It may have been withdrawn. `, all, ".");

    const query = number * board.inAFile + at, detail = details.queries[at];
    const corpus = corpusOf(board, query), stratum = stratumOf(board, query);
    const facts = {
      question: detail.text ? code(detail.text) : "It is other people's text, so it is not reprinted. The explain command below prints it.",
      corpus: link(listAddress(board, { corpus: corpus.name }), versioned(corpus)),
      stratum: stratum.name && [link(listAddress(board, { stratum: stratum.name }), stratum.name), stratum.meaning && [": ", prose(stratum.meaning)]],
      gold: gold(file[at], detail, board.isScript),
    };
    document.title = `${choices.query} - plumbrank`;
    const isUnknown = choices.system && !board.systems.some(({ name }) => name === choices.system);
    return [
      isUnknown && notice(`This board has no system named “${choices.system}”.`),
      element("p", null, all),
      element("h2.query-id", null, choices.query),
      aboutBoard(board),
      element("dl.terms.query", null, Object.entries(facts).map(([term, fact]) => fact && [element("dt", null, term), element("dd", null, fact)])),
      replies(board, file[at], detail, details.reasons),
      legendOf(board.systems.flatMap(({ marks }) => marks)),
      commands(board, choices, detail),
    ];
  }

  evidence.start(async (choices) => {
    document.title = "Queries - plumbrank";
    // A query's id begins with its dataset, so an address may leave the board out.
    const dataset = choices.query?.split(":")[0];
    const entry = index.boards.find((board) => (choices.board ? board.page === choices.board : !dataset || board.dataset === dataset));
    if (!entry) {
      return [element("div.pickers", null, boardMenu()), notice(`No board named “${choices.board ?? dataset}” has a run. Choose one above.`)];
    }
    const board = { ...entry, ...(await load("queries", entry.page, "board")) };
    return choices.query ? one(board, choices) : list(board, choices);
  });
})();
