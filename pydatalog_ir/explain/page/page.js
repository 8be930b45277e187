"use strict";
// Text from the module is only ever given to the page as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const code = byId("code");
const ROW_HEIGHT = 20;
const QUOTE_WIDTH = 88;
const MOST_STEPS = 200;
const TOKEN = /(%?"(?:[^"\\]|\\.)*"|\/\/.*|%[-\p{L}\p{N}_$.]+(?:#\d+)?)/u;
const STATES = {
  active: "is active: it depends on an input and reaches an output",
  shadowed: "is active: it points to memory that needs a shadow",
  varied: "is varied only: it depends on an input, but reaches no output",
  useful: "is useful only: it reaches an output, but depends on no marked input",
  const: "is const: it depends on no marked input, and reaches no output",
  unrun: "has no verdict here: this site never runs it",
};
const view = { site: null, value: null, lit: [], sheet: null, row: 0, column: -1 };

// There are two sheets of rows. A step names a row of the IR, and `places` has that row's place in
// the user's code: [its text, its row of the source or -1].
const IR = { name: "IR", rows: data.rows, rowFor: (row) => row, pieces: piecesOfIR };
const SOURCE = {
  name: "source",
  rows: data.source,
  rowFor: (row) => data.places[row]?.[1] ?? -1,
  // A name may stand for several values, as in a function that is inlined twice.
  pieces: (row) => data.source[row].slice(1).map((p) => (Array.isArray(p) ? [p[0], mostActive(p.slice(1))] : p)),
};
const valuesOn = new Map();
data.values.forEach(([, row], value) => {
  const line = SOURCE.rowFor(row);
  if (line >= 0) valuesOn.get(line)?.push(value) ?? valuesOn.set(line, [value]);
});

// A row's text in pieces: each is a string, or a name and its value.
function piecesOfIR(row) {
  const parts = [];
  for (const item of data.rows[row].slice(1)) {
    if (typeof item === "string") parts.push([item, new Map()]);
    else if (item !== null) parts.at(-1)[1].set(data.values[item][3] ?? data.values[item][0], item);
  }
  return parts.flatMap(([text, known]) => text.split(TOKEN).map((token) => {
    const value = known.get(token) ?? known.get(`${token}#0`);
    return value === undefined ? token : [token, value];
  }));
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.addEventListener("click", () => action(element));
  return element;
}

function fill(id, children) {
  byId(id).replaceChildren();
  for (const child of children) byId(id).append(child);
}

// The listing. Only the rows in sight exist.

const stateOf = (value) => view.states?.get(value) ?? [view.runs?.has(data.values[value][2]) ? "const" : "unrun"];
const mentions = (row, sheet = view.sheet) => sheet.pieces(row).filter(Array.isArray);
const textOf = (row, sheet) => sheet.pieces(row).map((p) => (Array.isArray(p) ? p[0] : p)).join("");
const rank = (value) => Object.keys(STATES).indexOf(stateOf(value)[0]);

const mostActive = (values) => values.reduce((best, value) => (rank(value) <= rank(best) ? value : best));

// The value that speaks for a line of the source.
function valueOfLine(row) {
  const values = view.sheet === SOURCE ? valuesOn.get(row) : null;
  return values ? mostActive(values) : undefined;
}

function drawRow(row, lit, warned) {
  const [number] = view.sheet.rows[row];
  const own = valueOfLine(row);
  const gutter = make("span", own === undefined ? "number" : `number line ${stateOf(own)[0]}`, number || "");
  if (own !== undefined) Object.assign(gutter.dataset, { row, column: -1 });
  if (warned.has(row)) gutter.dataset.warning = warned.get(row);
  const element = make("div", number ? "row" : "row file", gutter);
  element.classList.toggle("lit", lit.has(row));
  element.classList.toggle("here", row === view.row);
  element.classList.toggle("warned", warned.has(row));
  let column = 0;
  for (const piece of view.sheet.pieces(row)) {
    if (!Array.isArray(piece)) {
      element.append(piece);
      continue;
    }
    const span = make("span", `value ${stateOf(piece[1])[0]}`, piece[0]);
    span.classList.toggle("chosen", piece[1] === view.value);
    span.title = data.values[piece[1]][0];
    Object.assign(span.dataset, { row, column: column++ });
    element.append(span);
  }
  if (view.sheet === IR && data.places[row]) element.append(make("span", "origin", data.places[row][0]));
  return element;
}

function drawCode() {
  const { rows, rowFor } = view.sheet;
  const first = Math.max(0, Math.floor(code.scrollTop / ROW_HEIGHT) - 10);
  const count = Math.min(rows.length - first, Math.ceil(code.clientHeight / ROW_HEIGHT) + 20);
  const lit = new Set(view.lit.map(rowOfStep));
  const warned = new Map(data.warnings.map((warning, n) => [rowFor(warning.steps[0][0]), n]).toReversed());
  const top = Math.floor(code.scrollTop / ROW_HEIGHT) + 1;
  byId("shown").textContent = view.sheet === IR ? "" : rows.findLast(([number], row) => !number && row <= top)[1];
  byId("window").style.top = `${first * ROW_HEIGHT}px`;
  fill("window", Array.from({ length: count }, (_, n) => drawRow(first + n, lit, warned)));
}

function showSheet(sheet) {
  view.sheet = sheet;
  byId("sheet").style.height = `${sheet.rows.length * ROW_HEIGHT}px`;
  byId("sheets").textContent = `Show the ${(sheet === IR ? SOURCE : IR).name}`;
}

function goTo(row, column = -1) {
  Object.assign(view, { row, column });
  const top = row * ROW_HEIGHT - code.scrollTop;
  if (top < 0 || top > code.clientHeight - ROW_HEIGHT) {
    code.scrollTop = row * ROW_HEIGHT - code.clientHeight / 4;
  }
  drawCode();
  const span = column >= 0 && code.querySelector(`[data-row="${row}"][data-column="${column}"]`);
  if (span) span.scrollIntoView({ block: "nearest", inline: "nearest" });
  else code.scrollLeft = 0;
}

// A library's line is not among the source, so only the IR has it.
function reveal(step) {
  if (view.sheet.rowFor(step[0]) < 0) showSheet(IR);
  goTo(rowOfStep(step));
}

// A step may be below the line of its op, as a parameter of a long signature is.
function rowOfStep(step) {
  const row = view.sheet.rowFor(step[0]);
  const line = view.sheet === SOURCE && row >= 0 && /:(\d+)$/.exec(whole(step)[2]);
  return line ? row + Number(line[1]) - data.source[row][0] : row;
}

// In a narrow window the code is below the lists.
function bringIntoSight(step) {
  reveal(step);
  code.querySelector(".here")?.scrollIntoView({ block: "nearest" });
  code.scrollLeft = 0;
}

function switchSheets() {
  const from = view.sheet;
  showSheet(from === IR ? SOURCE : IR);
  const row = from === IR ? SOURCE.rowFor(view.row) : IR.rows.findIndex((_, n) => SOURCE.rowFor(n) === view.row);
  goTo(row >= 0 ? row : Math.max(0, view.sheet.rowFor(view.site?.row ?? 0)));
}

// Explanations. A step is [row, label, place, text]; a number stands for that many folded lines.

const cut = (text) => (text.length > QUOTE_WIDTH ? `${text.slice(0, QUOTE_WIDTH - 3)}...` : text);

// In the data, a step may have the number of a quote for its last two, or leave them to its row.
function whole([row, label, ...rest]) {
  if (!rest.length) return [row, label, `${data.rows[row][0]}`, cut(textOf(row, IR).trim())];
  return [row, label, ...(rest.length === 1 ? data.quotes[rest[0]] : rest)];
}

const isStep = (item) => Array.isArray(item) || item < 0;

function unfold(items) {
  const steps = [];
  const seen = new Set();
  const pending = items.toReversed();
  while (pending.length) {
    const item = pending.pop();
    if (isStep(item)) {
      steps.push(Array.isArray(item) ? item : [~item, ""]);
    } else if (!seen.has(item)) {
      if (!data.pieces[item].every(isStep)) seen.add(item);
      pending.push(...data.pieces[item].toReversed());
    }
  }
  return steps;
}

function folded(steps) {
  const lines = [];
  for (const step of steps.map((each) => (Array.isArray(each) ? whole(each) : each))) {
    const last = lines.at(-1);
    if (!Array.isArray(step) || last?.[2] !== step[2]) lines.push(step);
    else if (!last[1]) lines[lines.length - 1] = step;
  }
  if (lines.length <= MOST_STEPS + 1) return lines;
  return [...lines.slice(0, MOST_STEPS / 2), lines.length - MOST_STEPS, ...lines.slice(-MOST_STEPS / 2)];
}

function explain({ headline, steps, remarks = [], value = null }, source = null) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  source?.setAttribute("aria-current", "true");
  view.value = value;
  view.lit = steps.filter(Array.isArray);
  byId("headline").textContent = headline;
  fill("steps", folded(steps).map(drawStep));
  fill("remarks", remarks.map((remark) => make("p", "", remark)));
  byId("answer").scrollTop = 0;
  const first = source ? view.lit.map(rowOfStep).find((row) => row >= 0) : undefined;
  if (first !== undefined) goTo(first);
  else drawCode();
}

function drawStep(step) {
  if (!Array.isArray(step)) return make("div", "fold", `... ${step.toLocaleString("en")} more lines`);
  const [, label, path, text] = step;
  const place = path.replace(/.*\//, "");
  const cells = Object.entries({ label, place, text }).map(([name, cell]) => make("span", name, cell));
  cells[1].title = path;
  return button("step", () => bringIntoSight(step), ...cells);
}

function choose(row, column) {
  const value = column < 0 ? valueOfLine(row) : mentions(row)[column][1];
  const [, home] = data.values[value];
  const name = column < 0 || view.sheet === IR ? data.values[value][0] : mentions(row)[column][0];
  const [state, ...pieces] = stateOf(value);
  const line = SOURCE.rowFor(home);
  const own = line < 0 ? [home, "value"] : [home, "value", data.places[home][0], textOf(line, SOURCE).trim()];
  const slot = view.site?.slots.find((each) => each.value === value);
  const steps = unfold(state === "useful" || !pieces.length ? [own, ...pieces] : pieces);
  explain(slot ?? { headline: `${name} ${STATES[state]}`, steps, value });
  goTo(row, column);
}

// The site

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawEdge(edge, [x1, y1], [x2, y2]) {
  const d = `M${x1} ${y1} C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  const headline = edge.names.join(" reaches ") + (edge.marked ? "" : ", but one of them is const");
  const element = shape(
    "g",
    { class: edge.marked ? "edge marked" : "edge", tabindex: 0, role: "button", "aria-label": headline },
    shape("path", { d, class: "target" }),
    shape("path", { d, class: "line" }),
  );
  const show = () => explain({ headline, steps: unfold([edge.start, edge.piece]) }, element);
  element.addEventListener("click", show);
  element.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && show());
  return element;
}

function drawGraph({ slots, edges }) {
  const sides = ["arg", "ret"].map((side, end) => new Map([
    ...slots.filter(({ slot }) => slot.startsWith(side)).map(({ slot, name }) => [slot, name]),
    ...edges.map(({ ends, names }) => [ends[end], names[end]]),
  ]));
  const height = 22 * Math.max(sides[0].size, sides[1].size);
  const points = sides.map((side, end) => new Map(
    [...side.keys()].map((slot, n) => [slot, [end ? 250 : 108, ((n + 0.5) * height) / side.size]]),
  ));
  const dropped = new Set(slots.filter(({ after }) => after.startsWith("const")).map(({ slot }) => slot));
  const nodes = sides.flatMap((side, end) => [...side].flatMap(([slot, name]) => {
    const [x, y] = points[end].get(slot);
    const label = name.length > 13 ? `${name.slice(0, 12)}…` : name;
    const place = { x: x + (end ? 10 : -10), y: y + 4, "text-anchor": end ? "start" : "end" };
    return [
      shape("circle", { cx: x, cy: y, r: 4, class: dropped.has(slot) ? "" : "kept" }),
      shape("text", place, label, shape("title", {}, name)),
    ];
  }));
  byId("graph").setAttribute("viewBox", `0 0 358 ${height}`);
  const lines = edges.map((edge) => drawEdge(edge, ...edge.ends.map((slot, end) => points[end].get(slot))));
  fill("graph", [...lines, ...nodes]);
}

function drawSlot(slot) {
  const { name, before, after, reason } = slot;
  const verdict = before === after
    ? make("span", after.startsWith("const") ? "const" : "kept", after)
    : make("span", "demoted", `${before} → ${after}`);
  const cells = [make("span", "name", name), verdict, make("span", "reason", reason)];
  for (const part of slot.inactive_parts) cells.push(make("span", "reason part", `${part.name} is inactive: ${part.reason}`));
  return button("slot", (element) => explain(slot, element), ...cells);
}

// For each value that is not const, its state and the pieces of its path. Of its lanes, and of
// its copies in cloned functions, the most active counts.
function statesOf({ first, varied, useful, shadowed }) {
  const states = new Map();
  const note = (node, ...state) => {
    const own = first + Number(/^v(\d+)(\.\d+)?$/.exec(node)?.[1]);
    const value = data.copies[own] ?? own;
    if (!states.has(value)) states.set(value, state);
  };
  for (const node in varied) if (node in useful) note(node, "active", varied[node], useful[node]);
  for (const node of shadowed) note(node, "shadowed");
  for (const node in varied) note(node, "varied", varied[node]);
  for (const node in useful) note(node, "useful", useful[node]);
  return states;
}

function showSite(site) {
  Object.assign(view, { site, runs: new Set(site.runs), states: statesOf(site.nodes) });
  byId("sites").selectedIndex = data.sites.indexOf(site);
  const [, , , text] = whole(site.call);
  fill("call", [button("", () => bringIntoSight(site.call), text)]);
  byId("call").firstChild.tabIndex = -1;
  fill("help", site.help.map((line) => make("p", "", `help: ${line}`)));
  fill("slots", site.slots.map(drawSlot));
  byId("runtime").textContent = `Runtime activity is ${site.runtime}.`;
  drawGraph(site);
  explain({ headline: "Choose a value, a slot, an edge or a warning to see why.", steps: [] });
  if (view.sheet.rowFor(site.row) < 0) showSheet(IR);
  code.scrollTop = (view.sheet.rowFor(site.row) - 1) * ROW_HEIGHT;
  goTo(view.sheet.rowFor(site.row));
}

function explainAtItsSite(item, element) {
  const sites = item.sites.map((number) => data.sites[number]);
  if (sites.length && !sites.includes(view.site)) showSite(sites[0]);
  explain(item, element);
}

// Keys and clicks

function move(by, sideways) {
  if (sideways && mentions(view.row)[view.column + by]) return choose(view.row, view.column + by);
  for (let row = view.row + by; view.sheet.rows[row]; row += Math.sign(by)) {
    const count = mentions(row).length;
    if (count) return choose(row, sideways && by < 0 ? count - 1 : 0);
  }
}

// Each match is an action. A variable's exact name comes first, then a place, then any text.
function matches(query) {
  const sheets = view.sheet === IR ? [IR, SOURCE] : [SOURCE, IR];
  const [names, places, texts] = [[], [], []];
  const numeric = /^\d+$/.test(query);
  const has = (text) => text.toLowerCase().includes(query.toLowerCase());
  const named = ([text, value]) => [text, data.values[value][0]].some((name) => has(name) && name.length === query.length);
  const file = /.:\d+$/.test(query);
  for (const sheet of numeric ? sheets.slice(0, 1) : sheets) {
    let heading = "";
    sheet.rows.forEach(([number, first], row) => {
      heading = number ? heading : first;
      const place = sheet === IR ? data.places[row]?.[0] ?? "" : `${heading}:${number}`;
      const column = numeric ? -1 : mentions(row, sheet).findIndex(named);
      const match = { sheet, row, column };
      if (column >= 0) names.push(match);
      else if (numeric ? number === Number(query) : file && `${place} `.includes(`${query} `)) places.push(match);
      else if (!numeric && has(`${textOf(row, sheet)} ${sheet === IR ? place : ""}`)) texts.push(match);
    });
  }
  const unrun = ({ sheet, row, column }) => stateOf(mentions(row, sheet)[column][1])[0] === "unrun";
  const inCode = [...names.toSorted((a, b) => unrun(a) - unrun(b)), ...places, ...texts].map(
    ({ sheet, row, column }) => () => {
      showSheet(sheet);
      if (column >= 0) choose(row, column);
      else goTo(row);
    },
  );
  const buttons = [...document.querySelectorAll("aside button")].filter((each) => has(each.textContent));
  const sites = data.sites.filter((site) => has(site.title));
  const beside = [...buttons.map((each) => () => each.click()), ...sites.map((site) => () => showSite(site))];
  return numeric ? inCode : [...inCode, ...beside];
}

const search = { query: "", site: null, found: [], next: 0 };

function find(query) {
  if (!query) return;
  if (query !== search.query || view.site !== search.site) Object.assign(search, { query, found: matches(query), next: 0 });
  const { found } = search;
  const turn = search.next++ % found.length;
  const count = found.length ? `Match ${turn + 1} of ${found.length} for` : "Nothing matches";
  explain({ headline: `${count} ${query}`, steps: [] });
  found[turn]?.();
  search.site = view.site;
}

const MOVES = { ArrowUp: [-1], ArrowDown: [1], ArrowLeft: [-1, true], ArrowRight: [1, true] };
code.addEventListener("keydown", (event) => {
  if (!(event.key in MOVES) || event.altKey || event.metaKey) return;
  event.preventDefault();
  move(...MOVES[event.key]);
});
code.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.warning) byId("warnings").children[dataset.warning].click();
  else if (dataset.row) choose(Number(dataset.row), Number(dataset.column));
});
code.addEventListener("scroll", drawCode);
addEventListener("resize", drawCode);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") code.focus();
  if (event.key !== "/" || event.target === byId("find")) return;
  event.preventDefault();
  byId("find").focus();
  byId("find").select();
});
byId("find").addEventListener("keydown", ({ key, target }) => key === "Enter" && find(target.value.trim()));
byId("sites").addEventListener("change", ({ target }) => showSite(data.sites[target.selectedIndex]));
// On Back, a browser may put the box's old choice back, and sends no change event.
addEventListener("pageshow", () => setTimeout(() => {
  const site = data.sites[byId("sites").selectedIndex];
  if (site && site !== view.site) showSite(site);
}));
byId("sheets").addEventListener("click", switchSheets);
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

document.title = `${data.file}: activity report`;
byId("file").textContent = data.file;
byId("summary").textContent = data.summary;
byId("sheets").hidden = !data.source.length;
showSheet(data.source.length ? SOURCE : IR);
byId("site").hidden = !data.sites.length;
fill("sites", data.sites.map((site, n) => new Option(data.sites.length > 1 ? `${n}: ${site.title}` : site.title)));
fill("warnings", data.warnings.map((warning) => button(
  "warning",
  (element) => explainAtItsSite(warning, element),
  make("span", "code", `${warning.code}, ${whole(warning.steps[0])[2].replace(/^\d+$/, "line $&").replace(/.*\//, "")}`),
  warning.headline,
)));
byId("warned").hidden = !data.warnings.length;
byId("tuned").hidden = !data.tuning;
fill("tuning", (data.tuning ?? []).map((item) => button(
  "item",
  (element) => explainAtItsSite(item, element),
  make("span", "code", item.code),
  item.headline,
)));
if (data.tuning?.length === 0) fill("tuning", [make("p", "none", "Nothing.")]);
if (data.sites.length) showSite(data.sites[0]);
else drawCode();
