// This module asks the compiler's checker what a name means, and follows it through plain aliases.
"use strict";
const ts = require("typescript");

/** These wrappers give back the same component, so a use of the result is a use of it. */
const SAME_COMPONENT = /(^|\.)(memo|forwardRef|observer)$/;

const bare = (node) => ts.skipOuterExpressions(node);
const isAssignment = (node) => ts.isAssignmentExpression(node, true);
const isConstant = (node) => Boolean(ts.getCombinedNodeFlags(node) & ts.NodeFlags.Constant);
const isType = (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
const lastName = (node) => (ts.isPropertyAccessExpression(node) ? node.name : node);

/** Return the expression that a declaration gives to its name. */
function valueOf(node) {
  if (ts.isExportAssignment(node)) return node.expression;
  if (isAssignment(node)) return node.right;
  if (ts.isAccessExpression(node) && isAssignment(node.parent)) return node.parent.right;
  return node.initializer;
}

/** Return the nodes that the compiler may give as the declaration of the definition with a name. */
function declarationsNamedBy(name) {
  const found = [name.parent];
  if (ts.isFunctionExpression(name.parent) || ts.isClassExpression(name.parent)) {
    // The name is the function's own, as in `export default memo(function Card() {})`.
    while (ts.isExpression(found.at(-1))) found.push(found.at(-1).parent);
    return found.flatMap((node) => (isAssignment(node) ? [node, node.left] : [node]));
  }
  if (isAssignment(name.parent.parent)) found.push(name.parent.parent);
  const add = (node) => {
    if (isAssignment(node)) (found.push(node, node.left), add(bare(node.right)));
    else if (ts.isCallExpression(node)) node.arguments.map(bare).forEach(add);
    else if (ts.isFunctionLike(node) || ts.isClassExpression(node)) found.push(node);
  };
  if (valueOf(name.parent)) add(bare(valueOf(name.parent)));
  return found;
}

/** Return the whole expression that ends with a name, such as `(a.b)!` for `b`. */
function expressionAround(name) {
  let node =
    ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  while (ts.isOuterExpression(node.parent) && node.parent.expression === node) node = node.parent;
  return node;
}

function isCalled(name) {
  const node = expressionAround(name);
  const { parent } = node;
  if (ts.isCallOrNewExpression(parent)) return parent.expression === node;
  return parent.tag === node || (ts.isJsxOpeningLikeElement(parent) && parent.tagName === node);
}

/** Tell whether a name only holds the member that is used, as `React` does in `React.memo`. */
function isReadFrom(name) {
  const { parent } = expressionAround(name);
  const member = ts.isPropertyAccessExpression(parent) ? parent.name : parent.right;
  return (
    (ts.isPropertyAccessExpression(parent) || ts.isQualifiedName(parent)) &&
    !/^(call|apply|bind)$/.test(member.text)
  );
}

/** Return the key under which a name is stored, as `save` is in `{ onDone: save }`. */
function keyGiven(name) {
  const node = expressionAround(name);
  const { parent } = node;
  if (ts.isShorthandPropertyAssignment(parent)) return name.text;
  if (isAssignment(parent)) return parent.right === node ? lastName(parent.left).text : undefined;
  const isMember = ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent);
  return isMember && parent.initializer === node ? parent.name.text : undefined;
}

/** Return the specifier of the import or the `require` that a declaration belongs to. */
function specifierOf(declaration) {
  const holder = ts.findAncestor(
    declaration,
    (n) => n.moduleSpecifier || ts.isVariableDeclaration(n) || ts.isImportEqualsDeclaration(n),
  );
  const value = holder?.initializer && ts.getLeftmostAccessExpression(holder.initializer);
  const required = value && ts.isRequireCall(value, true) ? value.arguments[0] : undefined;
  return holder?.moduleSpecifier ?? holder?.moduleReference?.expression ?? required;
}

/** A meaning gathers what one name refers to. Its fields are those of `Meaning` in compiler.py. */
class Meaning {
  /** `world` has the checker, the definitions by their declarations, and the projects. */
  constructor(world, name) {
    Object.assign(this, { world, checker: world.checker, seen: new Set() });
    this.isCall = isCalled(name);
    const isRequire = ts.isRequireCall(name.parent, true);
    // `sums.add()` uses one member of `sums`, and says nothing of the others.
    this.isHolder = isReadFrom(isRequire ? name.parent : name);
    this.found = { targets: [], possible: [], variables: [], external: [], keys: [], lost: [] };
    this.followName(name, true);
    if (isRequire) this.followImport(name.parent);
    if (this.isCall) {
      // The type of a value that a function returned still says which function it is.
      const type = this.checker.getNonNullableType(this.checker.getTypeAtLocation(name));
      for (const one of type.isUnion() ? type.types : [type]) {
        for (const declaration of one.symbol?.declarations ?? []) {
          const definition = ts.isFunctionLike(declaration) && world.definitions.get(declaration);
          if (definition) this.found.possible.push(definition);
        }
      }
    }
  }

  /** `isSure` is false once the way has passed through something that may hold another value. */
  followName(name, isSure) {
    const { checker } = this;
    const { parent } = name;
    if (ts.isShorthandPropertyAssignment(parent)) {
      return this.followSymbol(checker.getShorthandAssignmentValueSymbol(parent), name, isSure);
    }
    const receiver =
      ts.isPropertyAccessExpression(parent) && parent.name === name && bare(parent.expression);
    const members = receiver ? this.membersOfConstant(receiver, name.text) : [];
    if (members.at(-1)?.name) return this.followDeclaration(members.at(-1), isSure);
    const symbol = checker.getSymbolAtLocation(name);
    if (symbol?.declarations?.length || symbol?.flags & ts.SymbolFlags.Transient) {
      this.followSymbol(symbol, name, isSure);
    }
    if (!receiver || symbol?.declarations?.length) return;
    // The member is unknown, but its holder may come from a package, as in `{ ...Menu, Item }`.
    const holders = members.length ? members.map((one) => one.expression) : [receiver];
    const origins = holders.map(
      (one) => one && this.brokenImport(checker.getSymbolAtLocation(one)),
    );
    if (origins.every((origin) => origin?.isOutside)) {
      if (isSure) this.found.external.push(`${origins[0].specifier} ${name.text}`);
    } else if (origins[0] && name.text === "default") this.found.lost.push(origins[0].specifier);
    else this.found.keys.push(name.text);
  }

  /** Return the members and spreads that may give a key to the object literal in a constant. */
  membersOfConstant(receiver, key) {
    const holder = this.unaliased(
      this.checker.getSymbolAtLocation(lastName(receiver)),
    )?.valueDeclaration;
    const isFixed =
      holder &&
      (ts.isExportAssignment(holder) || (ts.isVariableDeclaration(holder) && isConstant(holder)));
    const value = isFixed && valueOf(holder) && bare(valueOf(holder));
    if (!value || !ts.isObjectLiteralExpression(value)) return [];
    return value.properties.filter((one) => !one.name || one.name.text === key);
  }

  unaliased(symbol) {
    return symbol?.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  /** Return the last import on a name's way, if that import leads to no declaration. */
  brokenImport(symbol) {
    if (!(symbol?.flags & ts.SymbolFlags.Alias) || this.unaliased(symbol).declarations?.length)
      return undefined;
    const way = new Set([symbol]);
    for (const one of way) {
      const next = this.checker.getImmediateAliasedSymbol(one);
      if (next?.flags & ts.SymbolFlags.Alias) way.add(next);
    }
    const declaration = [...way].at(-1).declarations[0];
    const literal = specifierOf(declaration);
    if (!literal?.text) return undefined;
    const member = (declaration.propertyName ?? declaration.name)?.text;
    const isNamed = ts.isImportOrExportSpecifier(declaration) || ts.isBindingElement(declaration);
    return {
      specifier: literal.text,
      isWhole: !isNamed || member === "default",
      isOutside: this.world.projects.isOutside(literal.text, literal.getSourceFile().fileName),
    };
  }

  followSymbol(symbol, name, isSure) {
    const origin = this.brokenImport(symbol);
    if (origin?.isOutside && isSure) this.found.external.push(`${origin.specifier} ${name.text}`);
    else if (origin?.isWhole && !origin.isOutside && !isReadFrom(name))
      this.found.lost.push(origin.specifier);
    if (!symbol || origin) return;
    for (const root of this.checker.getRootSymbols(this.unaliased(symbol))) {
      const meant = this.unaliased(this.checker.getExportSymbolOfSymbol(root));
      let declarations = (meant.declarations ?? []).filter((one) => !(this.isCall && isType(one)));
      const defined = declarations.filter((one) => this.world.definitions.has(one));
      const here = defined.filter((one) => one.getSourceFile() === name.getSourceFile());
      // Scripts share one scope, in which several files may each declare the name.
      if (defined.length) declarations = here.length ? here : defined;
      const isOne =
        new Set(defined.length ? declarations.map((d) => d.getSourceFile()) : []).size < 2;
      const isOnly = defined.length > 0 || declarations.length === 1;
      if (meant.flags & ts.SymbolFlags.ClassMember) this.found.keys.push(meant.name);
      for (const one of declarations) this.followDeclaration(one, isSure && isOne, isOnly);
    }
  }

  followDeclaration(node, isSure, isOnly = true) {
    if (this.seen.has(node)) return;
    this.seen.add(node);
    const { found, world } = this;
    const [definition, value] = [world.definitions.get(node), valueOf(node)];
    if (!world.projects.texts.has(node.getSourceFile().fileName)) {
      const holder = ts.isTypeLiteralNode(node.parent) ? "typeLiteral" : node.parent?.name?.text;
      if (isSure) found.external.push(`/${holder ?? ""}#${node.name?.text}`);
    } else if (definition) {
      (isSure ? found.targets : found.possible).push(definition);
      if (value) this.followGiven(value);
    } else {
      const count = () => found.targets.length + found.external.length + found.variables.length;
      const before = count();
      this.followAlias(node, isSure && isOnly);
      if (value) this.followGiven(value);
      if (isSure && count() === before) found.variables.push(world.placeOf(node.name ?? node));
    }
  }

  /** Follow a declaration that only gives another name to something, as `const a = b` does. */
  followAlias(node, isSure) {
    if (ts.isShorthandPropertyAssignment(node)) return this.followName(node.name, isSure);
    if (ts.isBindingElement(node)) {
      const key = node.propertyName ?? node.name;
      if (!ts.isObjectBindingPattern(node.parent) || node.dotDotDotToken || !key.text) return;
      const type = this.checker.getNonNullableType(this.checker.getTypeAtLocation(node.parent));
      const member = this.checker.getPropertyOfType(this.checker.getApparentType(type), key.text);
      this.found.keys.push(key.text);
      return this.followSymbol(member, key, isSure && isConstant(node) && !node.initializer);
    }
    let value = valueOf(node) && bare(valueOf(node));
    while (
      value &&
      ts.isCallExpression(value) &&
      value.arguments.length &&
      SAME_COMPONENT.test(value.expression.getText())
    ) {
      value = bare(value.arguments[0]);
    }
    const isFixed = ts.isVariableDeclaration(node)
      ? isConstant(node)
      : ts.isExportAssignment(node) || ts.isPropertyAssignment(node);
    if (value && ts.isMemberName(lastName(value)))
      this.followName(lastName(value), isSure && isFixed);
  }

  /** Note the functions that a value is made from, as `debounce(save)` or `a ?? b.bind(c)` is. */
  followGiven(expression) {
    const node = bare(expression);
    const follow = (...parts) => parts.forEach((part) => this.followGiven(part));
    if (ts.isMemberName(lastName(node))) this.followName(lastName(node), false);
    else if (ts.isConditionalExpression(node)) follow(node.whenTrue, node.whenFalse);
    else if (ts.isBinaryExpression(node)) follow(node.left, node.right);
    else if (ts.isAwaitExpression(node) || ts.isElementAccessExpression(node))
      follow(node.expression);
    else if (ts.isTaggedTemplateExpression(node) && !ts.isIdentifier(node.tag)) follow(node.tag);
    else if (ts.isArrayLiteralExpression(node)) follow(...node.elements);
    else if (ts.isObjectLiteralExpression(node) && !this.isHolder)
      node.properties.forEach((one) => this.followDeclaration(one, false));
    else if (ts.isCallExpression(node)) {
      const callee = bare(node.expression);
      if (ts.isImportCall(node) || ts.isRequireCall(node, true)) return this.followImport(node);
      if (ts.isCallExpression(callee)) follow(callee);
      if (ts.isPropertyAccessExpression(callee) && /^(bind|then|attrs)$/.test(callee.name.text))
        follow(callee.expression);
      follow(...node.arguments);
      // The function given to `lazy` or to a hook returns what is called.
      for (const { body } of node.arguments.filter(ts.isArrowFunction)) {
        if (
          /^(lazy|dynamic|loadable|defineAsyncComponent|use[A-Z]\w*|then)$/.test(
            lastName(callee).text ?? "",
          )
        ) {
          if (ts.isBlock(body))
            ts.forEachReturnStatement(body, (one) => one.expression && follow(one.expression));
          else follow(body);
        }
      }
    }
  }

  followImport({ arguments: [literal] }) {
    if (!literal || !ts.isStringLiteralLike(literal)) return;
    const module = this.checker.getSymbolAtLocation(literal);
    for (const key of ["default", "export="])
      this.followSymbol(module?.exports?.get(key), literal, false);
    if (!module && !this.world.projects.isOutside(literal.text, literal.getSourceFile().fileName)) {
      this.found.lost.push(literal.text);
    }
  }
}

module.exports = { Meaning, declarationsNamedBy, keyGiven };
