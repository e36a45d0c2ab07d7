// This module says which tsconfig each file belongs to, and which file each import means.
// It sees only the files that it is given, as if they lay in /corpus, and no installed package.
"use strict";
const { posix: path } = require("node:path");
const { isBuiltin } = require("node:module");
const ts = require("typescript");

const ROOT = "/corpus";
const LINKS = "/node_modules/";
const SOURCE_ENDINGS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
const ENDING = /(\.d)?\.[mc]?[tj]sx?$/;
const BUILD_FOLDER = /^(dist|build|lib|out|esm?|cjs|umd|types|typings|dts)([-_.]\w+)?$/;
const ASSET = /\.(s?css|less|svg|png|jpe?g|gif|webp|json|ya?ml|html|txt|wasm)(\?.*)?$/;
const DEPENDENCIES = [
  "dependencies",
  "devDependencies",
  "peerDependencies",
  "optionalDependencies",
];

/** Return the folders around a file, nearest first. */
function foldersAround(file) {
  const folder = path.dirname(file);
  return folder.startsWith(ROOT) ? [folder, ...foldersAround(folder)] : [];
}

function remembering(make) {
  const made = new Map();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key);
}

/** Return the package that a specifier such as "@shop/ui/card" names. */
function packageName(specifier) {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

class Projects {
  /** `texts` maps each file's path to its text. */
  constructor(texts) {
    this.texts = texts;
    this.problems = new Map();
    this.entries = new Map();
    for (const file of texts.keys()) {
      let [entry, kind] = [file, "files"];
      for (const folder of foldersAround(file)) {
        if (!this.entries.has(folder)) {
          this.entries.set(folder, { files: new Set(), directories: new Set() });
        }
        this.entries.get(folder)[kind].add(path.basename(entry));
        [entry, kind] = [folder, "directories"];
      }
    }
    this.packages = new Map();
    for (const file of texts.keys()) {
      if (path.basename(file) === "package.json") {
        this.packages.set(path.dirname(file), this.readJson(file));
      }
    }
    this.project = remembering((file) => this.readProject(file));
    this.projectsIn = remembering((folder) => this.findProjectsIn(folder));
    this.reachedBy = remembering((project) => this.followImports(project));
    this.importsOf = remembering((file) => ts.preProcessFile(texts.get(file), true, true));
    this.ownerOf = remembering((file) => this.findOwner(file));
  }

  readJson(file) {
    const { config, error } = ts.parseConfigFileTextToJson(file, this.texts.get(file));
    if (error) this.problems.set(file, ts.flattenDiagnosticMessageText(error.messageText, " "));
    return config ?? {};
  }

  readProject(file) {
    const host = this.hostFor(file, (found) => (this.texts.has(found) ? found : undefined));
    const folder = path.dirname(file);
    const read = ts.parseJsonConfigFileContent(
      this.readJson(file),
      host,
      folder,
      { allowJs: true },
      file,
    );
    const references = (read.projectReferences ?? []).map(ts.resolveProjectReferencePath);
    return { file, options: read.options, listed: new Set(read.fileNames), references };
  }

  /** Return a folder's projects in the order in which an editor tries them, and then the rest. */
  findProjectsIn(folder) {
    const names = [...(this.entries.get(folder)?.files ?? [])];
    const named = (pattern) => names.filter((n) => pattern.test(n)).map((n) => `${folder}/${n}`);
    const files = new Set([...named(/^tsconfig\.json$/), ...named(/^jsconfig\.json$/)]);
    for (const file of files) {
      for (const other of this.project(file).references)
        if (this.texts.has(other)) files.add(other);
    }
    for (const file of named(/^[tj]sconfig.+\.json$/)) files.add(file);
    return [...files].map(this.project);
  }

  /** Return the files that a project lists, and all that they import. */
  followImports(project) {
    const reached = new Set(project.listed);
    for (const file of reached) {
      for (const { fileName } of this.importsOf(file).importedFiles) {
        const found = this.resolve(fileName, file, undefined, project.options);
        if (found) reached.add(found);
      }
    }
    return reached;
  }

  /** Return the nearest project that holds a file, or else the only one elsewhere that does. */
  findOwner(file) {
    for (const projects of foldersAround(file).map(this.projectsIn)) {
      const around = projects.filter((one) => file.startsWith(`${path.dirname(one.file)}/`));
      const owner =
        around.find((one) => one.listed.has(file)) ??
        around.find((one) => this.reachedBy(one).has(file));
      if (owner) return owner;
    }
    const all = new Set([...this.entries.keys()].flatMap(this.projectsIn));
    const holders = [...all].filter((one) => this.reachedBy(one).has(file));
    return new Set(holders.map((one) => path.dirname(one.file))).size === 1
      ? holders[0]
      : undefined;
  }

  packageAround(file) {
    return foldersAround(file).find((folder) => this.packages.has(folder));
  }

  /** Return the nearest declaration of a dependency, as its folder and the version asked for. */
  dependency(name, importer) {
    for (const folder of foldersAround(importer)) {
      const wanted = DEPENDENCIES.map((key) => this.packages.get(folder)?.[key]?.[name]);
      const version = wanted.find((one) => typeof one === "string");
      if (version !== undefined) return { folder, version };
    }
  }

  /** Return the folder to which a package manager would link a package's name. */
  linkedFolder(name, importer) {
    const { folder, version = "" } = this.dependency(name, importer) ?? {};
    const place = /^(?:file:|link:|portal:|workspace:(?=\.))(.*)/.exec(version);
    if (place) return path.resolve(folder, place[1]);
    if (version.startsWith("npm:")) return undefined;
    const meant = /^workspace:(.+)@/.exec(version)?.[1] ?? name;
    const range = version && version !== "*" && ts.VersionRange.tryParse(version);
    const named = [...this.packages].filter(([, one]) => {
      const own = ts.Version.tryParse(String(one.version));
      return one.name === meant && (!range || !own || range.test(own));
    });
    for (const around of foldersAround(importer)) {
      const near = named.filter(([home]) => `${home}/`.startsWith(`${around}/`));
      if (near.length) return near.length === 1 ? near[0][0] : undefined;
    }
  }

  /** Return the files as an importer sees them. `locate` gives the file that a path stands for. */
  hostFor(importer, locate) {
    const linked = remembering((name) => this.linkedFolder(name, importer));
    const unlinked = (file) => {
      if (!file.startsWith(LINKS)) return file;
      const name = packageName(file.slice(LINKS.length));
      return linked(name) ? linked(name) + file.slice(LINKS.length + name.length) : file;
    };
    const entriesOf = (folder) => {
      const { files = [], directories = [] } = this.entries.get(folder) ?? {};
      return { files: [...files], directories: [...directories] };
    };
    return {
      useCaseSensitiveFileNames: true,
      getCurrentDirectory: () => ROOT,
      fileExists: (file) => locate(unlinked(file)) !== undefined,
      readFile: (file) => this.texts.get(unlinked(file)),
      realpath: (file) => locate(unlinked(file)) ?? file,
      readDirectory: (folder, endings, exclude, include, depth) =>
        ts.matchFiles(folder, endings, exclude, include, true, ROOT, depth, entriesOf, (f) => f),
    };
  }

  sourceAt(stem) {
    return SOURCE_ENDINGS.map((ending) => stem + ending).find((file) => this.texts.has(file));
  }

  /** Return the source from which a missing file, such as dist/card.js, would be built. */
  sourceOfOutput(file) {
    const [home, stem] = [this.packageAround(file), file.replace(ENDING, "")];
    if (!home || stem === file || file.includes(LINKS) || this.sourceAt(stem)) return undefined;
    const stems = [];
    for (const { options } of this.projectsIn(home)) {
      const roots = options.rootDir ? [options.rootDir] : [`${home}/src`, home];
      for (const out of [options.outDir, options.declarationDir]) {
        if (out && stem.startsWith(`${out}/`))
          stems.push(...roots.map((r) => r + stem.slice(out.length)));
      }
    }
    const parts = path.relative(home, stem).split("/");
    while (parts.length > 1 && BUILD_FOLDER.test(parts[0])) {
      parts.shift();
      const rest = parts.join("/").replace(/\.(esm?|cjs|umd|module|min)$/, "");
      stems.push(...["src", "source", "lib", "."].map((root) => path.join(home, root, rest)));
    }
    return stems.map((one) => this.sourceAt(one)).find(Boolean);
  }

  /** Return the file that an import means, by the settings of the importer's own project. */
  resolve(specifier, importer, mode, own = this.ownerOf(importer)?.options ?? {}) {
    const { baseUrl, paths, pathsBasePath, rootDirs, moduleSuffixes } = own;
    const { Node16, NodeNext, Bundler } = ts.ModuleResolutionKind;
    const isNode = [Node16, NodeNext].includes(ts.getEmitModuleResolutionKind(own));
    const conditions = [...(own.customConditions ?? []), ...(isNode ? ["node"] : [])];
    const options = { baseUrl, paths, pathsBasePath, rootDirs, moduleSuffixes };
    Object.assign(options, {
      allowJs: true,
      module: ts.ModuleKind.Preserve,
      moduleResolution: Bundler,
    });
    const host = this.hostFor(importer, (f) => (this.texts.has(f) ? f : this.sourceOfOutput(f)));
    const resolveWith = (...more) => {
      const tried = { ...options, customConditions: [...conditions, ...more] };
      const found = ts.resolveModuleName(
        specifier,
        importer,
        tried,
        host,
        undefined,
        undefined,
        mode,
      );
      const file = found.resolvedModule && host.realpath(found.resolvedModule.resolvedFileName);
      // Where code and its declaration file lie side by side, it is the code that is called.
      if (file && ts.isDeclarationFileName(file))
        return this.sourceAt(file.replace(ENDING, "")) ?? file;
      return file && ENDING.test(file) ? file : undefined;
    };
    const found = resolveWith();
    if (found) return found;
    const guesses = new Set(
      ["node", "browser"].map((one) => resolveWith("source", "development", one)).filter(Boolean),
    );
    // Where the file depends on a platform that the project does not state, we choose none.
    if (guesses.size) return guesses.size === 1 ? [...guesses][0] : undefined;
    // A bundler may give a package's entry any name.
    const home = packageName(specifier) === specifier && this.linkedFolder(specifier, importer);
    const entry = String(this.packages.get(home)?.source ?? "src/index").replace(ENDING, "");
    return home ? this.sourceAt(path.join(home, entry)) : undefined;
  }

  /** Tell whether an import that means no file of the corpus is sure to lead out of it. */
  isOutside(specifier, importer) {
    if (isBuiltin(specifier) || ASSET.test(specifier)) return true;
    const name = packageName(specifier);
    const version = this.dependency(name, importer)?.version;
    return (
      version !== undefined &&
      !/^(workspace|file|link|portal):/.test(version) &&
      ![...this.packages.values()].some((one) => one.name === name)
    );
  }
}

module.exports = { Projects, ROOT };
