// This program says what each given name in a corpus means. compiler.py runs it, and describes
// the request that it reads from standard input and the reply that it prints.
"use strict";
const fs = require("node:fs");
const ts = require("typescript");
const { Meaning, declarationsNamedBy, keyGiven } = require("./meanings.cjs");
const { Projects, ROOT } = require("./projects.cjs");

/** Every project is checked with these settings. Its own say only where its imports lead. */
const OPTIONS = {
  allowJs: true,
  esModuleInterop: true,
  experimentalDecorators: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
};

const request = JSON.parse(fs.readFileSync(0, "utf8"));
const relative = (file) => file.slice(ROOT.length + 1);
const projects = new Projects(
  new Map(Object.entries(request.texts).map(([p, t]) => [`${ROOT}/${p}`, t])),
);
const reply = { meanings: {}, unresolved: {} };
const definitions = new Map();
const sources = new Map();

function placeOf(node) {
  const source = node.getSourceFile();
  const { line, character } = source.getLineAndCharacterOfPosition(node.getStart());
  return [relative(source.fileName), line + 1, character];
}

/** Return a file's names by line and column. `default` counts, as it may stand for a name. */
function namesIn(source) {
  const names = new Map();
  const pending = [source];
  for (const node of pending) {
    if (ts.isMemberName(node) || node.kind === ts.SyntaxKind.DefaultKeyword) {
      names.set(placeOf(node).slice(1).join(), node);
    } else if (ts.isStringLiteral(node) || ts.isExportAssignment(node)) {
      // A quoted name starts after its quotation mark.
      const name = ts.isStringLiteral(node)
        ? node
        : node.getChildren().find((c) => c.kind === ts.SyntaxKind.DefaultKeyword);
      const [, line, column] = placeOf(name ?? node);
      if (name) names.set([line, column + Number(name === node)].join(), name);
    }
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  return names;
}

/** Parse a file once for all projects, and note which of its nodes are definitions. */
function getSourceFile(file, settings) {
  const isOwn = projects.texts.has(file);
  if (!sources.has(file) && (isOwn || isLibrary(file))) {
    const text = isOwn ? projects.texts.get(file) : ts.sys.readFile(file);
    const source = text === undefined ? undefined : ts.createSourceFile(file, text, settings, true);
    sources.set(file, source);
    const names = isOwn && namesIn(source);
    for (const [line, column, id] of (isOwn && request.definitions[relative(file)]) || []) {
      const name = names.get([line, column].join());
      for (const node of name ? declarationsNamedBy(name) : []) definitions.set(node, id);
    }
  }
  return sources.get(file);
}

const LIBRARY = ts.getDefaultLibFilePath(OPTIONS);
const isLibrary = (file) => ts.getDirectoryPath(file) === ts.getDirectoryPath(LIBRARY);

const resolutions = new Map();
function resolveImport(literal, source) {
  if (!resolutions.has(literal)) {
    const [specifier, importer] = [literal.text, source.fileName];
    const file = projects.resolve(
      specifier,
      importer,
      ts.getModeForUsageLocation(source, literal, OPTIONS),
    );
    if (!file && !projects.isOutside(specifier, importer))
      reply.unresolved[specifier] ??= relative(importer);
    const resolvedModule = file && {
      resolvedFileName: file,
      extension: ts.extensionFromPath(file),
    };
    resolutions.set(literal, { resolvedModule });
  }
  return resolutions.get(literal);
}

const host = {
  getSourceFile,
  getDefaultLibFileName: () => LIBRARY,
  getCurrentDirectory: () => ROOT,
  getCanonicalFileName: (file) => file,
  getNewLine: () => "\n",
  useCaseSensitiveFileNames: () => true,
  fileExists: (file) => projects.texts.has(file),
  readFile: (file) => projects.texts.get(file),
  writeFile() {},
  resolveModuleNameLiterals: (literals, _file, _reference, _options, source) =>
    literals.map((literal) => resolveImport(literal, source)),
};

// Each project has a program of its own, so that no global name leads from one into another.
const groups = Map.groupBy(
  Object.keys(request.sites).map((path) => `${ROOT}/${path}`),
  (file) => projects.ownerOf(file) ?? projects.packageAround(file),
);
for (const [project, files] of groups) {
  const program = ts.createProgram(
    [...new Set([...files, ...(project?.listed ?? [])])],
    OPTIONS,
    host,
  );
  const world = { checker: program.getTypeChecker(), definitions, projects, placeOf };
  for (const file of files) {
    const names = namesIn(sources.get(file));
    const sites = request.sites[relative(file)];
    const asked = sites
      ? sites.map((site) => names.get(site.join()))
      : [...names.values()].filter(ts.isMemberName);
    reply.meanings[relative(file)] = asked.map((name) => {
      if (!name) return {};
      const { found, isCall } = new Meaning(world, name);
      const filled = Object.entries(found).filter(([, values]) => values.length);
      return { ...Object.fromEntries(filled), is_call: isCall, given_as: keyGiven(name) };
    });
  }
}
reply.indexed = [...new Set(definitions.values())];
reply.problems = Object.fromEntries(
  [...projects.problems].map(([file, why]) => [relative(file), why]),
);
process.stdout.write(JSON.stringify(reply));
