// The Compare page: compare.html?a=SYSTEM&b=SYSTEM, and perhaps &language=LANGUAGE.

(() => {
  const { index, load, element, address, link, system, count, counted, joined } = evidence;
  const { signs, notice, code, legendOf, menu, go } = evidence;

  const boardsOf = (one) => index.boards.filter((board) => board.systems.includes(one.name));
  const boardLink = (board, text) => link(`boards/${board.page}.html`, text);
  const groupOf = (board) => (board.superseded ? "Superseded boards" : board.languageTitle);

  function grouped(items, keyOf) {
    const keys = [...new Set(items.map(keyOf))];
    return keys.map((key) => [key, items.filter((item) => keyOf(item) === key)]);
  }

  function chooser({ a, b, language }) {
    const choose = (key) => (value) => go(address("compare", { a, b, language, [key]: value }));
    const systems = index.systems.map(({ name, title, baseline }) => {
      return { value: name, text: title, group: baseline ? "Baselines" : "Products" };
    });
    const options = [{ value: "", text: "Choose a system" }, ...systems];
    const titles = new Map(index.boards.map((board) => [board.language, board.languageTitle]));
    const languages = [["", "All"], ...titles].map(([value, text]) => ({ value, text }));
    const swap = element("button", { id: "swap", type: "button" }, "Swap");
    swap.addEventListener("click", () => go(address("compare", { a: b, b: a, language })));
    return element("div.pickers", null,
      menu("a", "First system", options, a, choose("a")),
      menu("b", "Second system", options, b, choose("b")),
      titles.size > 1 && menu("language", "Language", languages, language, choose("language")),
      swap,
    );
  }

  function faultIn({ a, b, language }) {
    const unknown = [a, b].find((name) => name && !system(name));
    if (unknown) return `No system named “${unknown}” is on a board. Choose one above.`;
    if (a && a === b) return "These are the same system. Choose two different ones.";
    if (language && !index.boards.some((board) => board.language === language)) {
      return [`No board has the language “${language}”. `, link(address("compare", { a, b }), "Show all languages"), "."];
    }
  }

  function invitation({ a, b, language }) {
    const one = system(a ?? b);
    if (!one) return element("p", null, "Choose two systems.");
    const rivals = index.systems.filter((other) => {
      return other !== one && boardsOf(one).some((board) => board.systems.includes(other.name));
    });
    if (!rivals.length) return element("p", null, `${one.title} shares no board with another system.`);
    const links = rivals.map(({ name, title }) => link(address("compare", { a: a ?? name, b: b ?? name, language }), title));
    return element("p", null, `Compare ${one.title} with `, joined(links), ".");
  }

  /** Join each shared board with the figures of both systems, in the reader's order. */
  async function contestsOf(pair, boards) {
    const names = pair.map(({ name }) => name).sort();
    const files = [load("pairs", ...names), ...pair.map(({ name }) => load("systems", name))];
    const [together, ...own] = await Promise.all(files);
    return boards.map((board) => {
      const figures = together[board.page];
      const sides = pair.map((one, at) => {
        return { ...one, ...own[at][board.page], ...figures.sides[names.indexOf(one.name)] };
      });
      return { ...figures, board, sides };
    });
  }

  function overview([a, b], contests) {
    const headings = {
      ahead: `${a.title} is ${index.verdicts.ahead}`,
      behind: `${b.title} is ${index.verdicts.ahead}`,
      tied: `They are ${index.verdicts.tied}`,
      undecided: `There is ${index.verdicts.undecided}`,
    };
    const entry = ({ board, sides }) => {
      return [link(`#${board.page}`, board.label), signs([...new Map(sides.flatMap((side) => side.marks))])];
    };
    const cards = Object.entries(headings).map(([outcome, heading]) => {
      const own = contests.filter(({ sides }) => sides[0].outcome === outcome);
      const lines = grouped(own, ({ board }) => board.languageTitle).map(([language, some]) => {
        return element("p", null, `${language}: `, joined(some.map(entry)));
      });
      return element("div", { "data-outcome": outcome }, element("strong", null, heading), lines.length ? lines : element("p", null, "on no board"));
    });
    const sides = contests.flatMap((contest) => contest.sides);
    const marks = [...new Map(sides.flatMap((side) => side.marks))].map(([sign, meaning]) => {
      const bearers = sides.filter((side) => new Map(side.marks).has(sign)).map(({ title }) => title);
      return [sign, `${meaning} (${[...new Set(bearers)].join(" and ")})`];
    });
    return [element("div.overview", null, cards), legendOf(marks)];
  }

  function verdict({ sides: [a, b], p }) {
    const leader = { ahead: a, behind: b }[a.outcome];
    const words = leader ? [leader.title, signs(leader.marks), ` is ${index.verdicts.ahead}`] : index.verdicts[a.outcome];
    if (a.outcome === "unranked") return element("p.outcome", { "data-outcome": a.outcome }, words);
    const [value, low, high] = a.difference;
    const interval = low ? `${low} to ${high}` : "no interval";
    return [
      element("p.outcome", { "data-outcome": a.outcome }, words),
      element("p.difference", null, value
        ? [a.inTokens ? "Both show the whole definition. Charged tokens saved " : "Difference ", element("b", null, value), ` (${interval}), `, element("span.whole", null, `p ${p}`)]
        : "They are scored on no query in common."),
    ];
  }

  const winsAddress = (board, side, other) => address("queries", { board: board.page, won: side.name, lost: other.name });

  function figures({ board, sides, equal, leftOut }) {
    const headings = [board.headline, "queries won", "tokens", sides[0].timeTitle, "index s", "memory MB"];
    const rows = sides.map((side, at) => element("tr", null,
      element("th", { scope: "row" }, link(`systems/${encodeURIComponent(side.name)}.html`, side.title), signs(side.marks)),
      element("td", null, element("b", null, side.score)),
      element("td", null, side.won ? link(winsAddress(board, side, sides[1 - at]), count(side.won)) : "0"),
      [side.tokens, side.time, side.index, side.memory].map((figure) => element("td", null, figure)),
    ));
    const notes = [
      `They score the same on ${counted(equal, "query", "queries")}.`,
      leftOut > 0 && `The difference and the wins leave out ${count(leftOut)} that one or both could not answer before the edit.`,
      ...sides.map((side) => side.unanswered > 0 && `${side.title} failed to reply to ${count(side.unanswered)}.`),
      sides.some((side) => /^~/.test(side.time) || /^~/.test(side.index)) && "A time with ~ was taken while other processes kept the machine busy.",
      !sides[0].oneMachine && "This board's runs are not all from one machine, so their times cannot be compared.",
    ];
    return element("div", null,
      element("table.sides", { "aria-label": `Figures on ${board.dataset}` },
        element("thead", null, element("tr", null, ["system", ...headings].map((text) => element("th", { scope: "col" }, text)))),
        element("tbody", null, rows),
      ),
      element("p.legend", null, notes.filter(Boolean).join(" ")),
    );
  }

  function examples({ board, sides }) {
    const lists = sides.map((side, at) => {
      const items = side.examples.map(({ id, stratum, text, answer }) => {
        const name = text ? code(text) : answer ? ["a search for ", code(answer.split("::").at(-1))] : id;
        const to = address("queries", { board: board.page, query: id, system: sides[1 - at].name });
        return element("p.win", { title: text ?? answer }, stratum && element("small", null, `${stratum} `), link(to, name));
      });
      return element("div", null, element("p.winner", null, items.length ? `Among the queries that ${side.title} wins:` : `${side.title} wins no query.`), items);
    });
    return element("div.wins", null, lists);
  }

  function card(contest) {
    const { board } = contest;
    return element("section.contest", { id: board.page },
      element("div", null,
        element("h3", null, boardLink(board, board.question), " ", element("small", null, board.dataset)),
        verdict(contest),
      ),
      figures(contest),
      examples(contest),
    );
  }

  function unshared(pair, isChosen) {
    const lines = pair.map((one, at) => {
      const alone = boardsOf(one).filter((board) => isChosen(board) && !board.superseded && !board.systems.includes(pair[1 - at].name));
      const links = alone.map((board) => boardLink(board, board.page));
      return links.length > 0 && element("p", null, `${one.title} is on `, joined(links), `, and ${pair[1 - at].title} is not.`);
    });
    return lines.some(Boolean) && [element("h2", null, "Boards that they do not share"), lines];
  }

  evidence.start(async (choices) => {
    document.title = "Compare - plumbrank";
    const fault = faultIn(choices);
    if (fault) return [chooser(choices), notice(fault)];
    if (!choices.a || !choices.b) return [chooser(choices), invitation(choices)];

    const pair = [system(choices.a), system(choices.b)];
    document.title = `${pair[0].title} and ${pair[1].title} - plumbrank`;
    const isChosen = (board) => !choices.language || board.language === choices.language;
    const shared = boardsOf(pair[0]).filter((board) => isChosen(board) && board.systems.includes(pair[1].name));
    if (!shared.length) {
      const where = choices.language ? " in this language" : "";
      return [chooser(choices), notice(`${pair[0].title} and ${pair[1].title} share no board${where}.`), unshared(pair, isChosen)];
    }
    const contests = await contestsOf(pair, shared);
    const current = contests.filter(({ board }) => !board.superseded);
    return [
      chooser(choices),
      current.length > 0 && overview(pair, current),
      grouped(contests, ({ board }) => groupOf(board)).map(([title, some]) => [element("h2", null, title), some.map(card)]),
      unshared(pair, isChosen),
    ];
  });
})();
