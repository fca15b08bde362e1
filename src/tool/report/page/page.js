// Only the rows and lanes in view exist as elements, so a long run costs no more than a short one.
// The program's text reaches the page through textContent alone.
"use strict";

const ROW = 22, MARGIN = 96, WIDEST_LANE = 260, NARROWEST_LANE = 104, LAST_LANE = 380;
const KINDS = ["step", "choice", "fails", "ends", "preempted", "blocked"]; // enum act_kind
const FIELDS = 7;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const numbers = Uint32Array.from(JSON.parse(byId("acts").textContent));
const count = numbers.length / FIELDS;
const sources = new Map(data.sources);
const scroller = byId("scroller");

function actAt(index) {
  const [kind, worker, number, text, stack, place, cause] =
    numbers.subarray(index * FIELDS, (index + 1) * FIELDS);
  return {
    index, worker, number, place,
    kind: KINDS[kind], text: data.texts[text], stack: data.stacks[stack], cause: cause - 1,
  };
}

// Workers that do nothing in this part of the run get no lane.
const effects = new Map();
const active = new Set();
for (let index = 0; index < count; index++) {
  const cause = numbers[index * FIELDS + 6] - 1;
  if (cause >= 0 && !effects.has(cause)) effects.set(cause, index);
  active.add(numbers[index * FIELDS + 1]);
}
const workers = [...active].sort((a, b) => a - b);
const laneOf = new Map(workers.map((worker, lane) => [worker, lane]));

let laneWidth = WIDEST_LANE;
let chosen = -1, chosenFrame = -1;

const laneX = (lane) => MARGIN + lane * laneWidth;
const actX = (act) => laneX(laneOf.get(act.worker));
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function path(className, outline) {
  const made = document.createElementNS(byId("arrows").namespaceURI, "path");
  made.setAttribute("class", className);
  made.setAttribute("d", outline);
  return made;
}

// The text of an act whose lane is out of view stands at the edge, with its worker's name.
function drawText(act, left, right) {
  const x = actX(act), isInView = left <= x && x <= right + LAST_LANE / 2;
  const lead = isInView ? "" : `${x < left ? "\u2190" : "\u2192"} ${data.workers[act.worker]}: `;
  const text = element("span", isInView ? "text" : "text elsewhere", element("span", "", lead + act.text));
  text.style.left = `${isInView ? x : clamp(x, left, right)}px`;
  return text;
}

function drawRow(act, text) {
  const where = element("span", "where", act.place ? data.frames[act.place].position : "");
  const number = element("span", "number", act.number ? act.number.toLocaleString("en") : "");
  const row = element("div", `row ${act.kind}${act.index === chosen ? " chosen" : ""}`, number, text, where);
  row.style.top = `${act.index * ROW}px`;
  row.id = `row-${act.index}`;
  row.setAttribute("role", "option");
  row.setAttribute("aria-selected", act.index === chosen);
  row.onclick = () => choose(act.index);
  return row;
}

// An arrow leaves along the rule under its cause, so that it crosses no text there, and comes down
// beside the lane of its effect. `first` is the row at the top of the drawing.
function drawArrow(to, first, rows) {
  const from = actAt(to.cause);
  const y = (act) => (clamp(act.index - first, -2, rows + 2) + 0.5) * ROW;
  const outline = `M${actX(from)} ${y(from)}v${ROW / 2}H${actX(to) - 16}V${y(to)}h11`;
  return path(chosen === from.index || chosen === to.index ? "arrow chosen" : "arrow", outline);
}

function draw() {
  const first = Math.floor(scroller.scrollTop / ROW);
  const rows = clamp(count - first, 0, Math.ceil(scroller.clientHeight / ROW) + 1);
  const acts = Array.from({ length: rows }, (_, row) => actAt(first + row));
  const left = scroller.scrollLeft + MARGIN - 1, right = left - MARGIN + scroller.clientWidth - LAST_LANE;
  byId("rows").replaceChildren(...acts.map((act) => drawRow(act, drawText(act, left, right))));

  const titles = [], paths = [];
  const firstLane = Math.max(0, Math.floor((scroller.scrollLeft - MARGIN) / laneWidth));
  const endLane = Math.min(workers.length, firstLane + scroller.clientWidth / laneWidth + 2);
  for (let lane = firstLane; lane < endLane; lane++) {
    const title = element("div", "", data.workers[workers[lane]]);
    title.title = title.textContent;
    title.style.left = `${laneX(lane) - 4}px`;
    if (lane === workers.length - 1) title.style.width = `${LAST_LANE}px`;
    titles.push(title);
    paths.push(path("lane", `M${laneX(lane) + 0.5} 0V${rows * ROW}`));
  }
  byId("titles").replaceChildren(...titles);

  const ends = new Set(acts.flatMap((act) => [act.index, effects.get(act.index) ?? act.index]));
  for (const to of [...ends].map(actAt))
    if (to.cause >= 0) paths.push(drawArrow(to, first, rows));
  byId("arrows").style.top = `${first * ROW}px`;
  byId("arrows").style.height = `${rows * ROW}px`;
  byId("paths").replaceChildren(...paths);
}

function layOut() {
  const room = scroller.clientWidth - MARGIN - LAST_LANE - 16;
  laneWidth = clamp(Math.floor(room / Math.max(workers.length - 1, 1)), NARROWEST_LANE, WIDEST_LANE);
  scroller.style.setProperty("--lane", `${laneWidth}px`);
  byId("lanes").style.height = `${count * ROW}px`;
  byId("lanes").style.width = byId("titles").style.width =
    `${laneX(workers.length - 1) + LAST_LANE}px`;
  draw();
}

function showSource(frame) {
  const lines = sources.get(frame?.file), source = byId("source");
  if (lines?.[frame.line] === undefined) {
    const reason = !frame ? "It is not known which line did this."
      : frame.system ? "This is a library's code."
      : frame.file ? `${frame.file} was missing, or had changed, when this page was made.`
      : "The program has no debug information here; build it with -g.";
    source.replaceChildren(element("p", "", reason));
    return;
  }
  let first = frame.line;
  while (first - 1 in lines) first--;
  const shown = [];
  for (let line = first; line in lines; line++)
    shown.push(element("div", line === frame.line ? "chosen" : "", element("span", "", line), lines[line]));
  source.replaceChildren(...shown);
  source.scrollTop = shown[frame.line - first].offsetTop - source.clientHeight / 2;
}

// The stack, in which the act's own place stands for the frame that it refines.
function framesOf(act) {
  if (!act.place || act.stack.includes(act.place)) return act.stack;
  const own = act.stack.findIndex((frame) => !data.frames[frame].system);
  return own < 0 ? [act.place] : act.stack.map((frame, at) => (at === own ? act.place : frame));
}

function chooseFrame(position) {
  const frames = framesOf(actAt(chosen)).map((frame) => data.frames[frame]);
  chosenFrame = clamp(position, 0, frames.length - 1);
  byId("stack").replaceChildren(...frames.map((frame, at) => {
    const className = `${frame.system ? "system" : ""} ${at === chosenFrame ? "chosen" : ""}`;
    const item = element("li", className, frame.name || "?", element("span", "where", frame.position));
    item.onclick = () => chooseFrame(at);
    return item;
  }));
  byId("stack").children[chosenFrame]?.scrollIntoView({ block: "nearest" });
  showSource(frames[chosenFrame]);
}

function link(lead, index) {
  if (!(index >= 0)) return [];
  const act = actAt(index), anchor = element("a", "", `${data.workers[act.worker]}: ${act.text}`);
  anchor.href = `#${index}`;
  return [element("br", ""), lead, anchor];
}

function reveal(act) {
  const top = act.index * ROW, height = scroller.clientHeight - byId("titles").offsetHeight;
  const margin = Math.min(3 * ROW, height / 3);
  const nearest = clamp(scroller.scrollTop, top + ROW + margin - height, top - margin);
  scroller.scrollTop = Math.abs(nearest - scroller.scrollTop) > height ? top - height / 2 : nearest;
  scroller.scrollLeft =
    clamp(scroller.scrollLeft, actX(act) + LAST_LANE - scroller.clientWidth, actX(act) - MARGIN);
}

function choose(index) {
  if (!count || index === undefined) return;
  chosen = clamp(index, 0, count - 1);
  const act = actAt(chosen);
  byId("step").textContent = act.text;
  byId("about").replaceChildren(
    `${act.number ? `Step ${act.number.toLocaleString("en")}, in` : "In"} ${data.workers[act.worker]}`,
    ...link("Follows from ", act.cause), ...link("Leads to ", effects.get(chosen)));
  chooseFrame(framesOf(act).indexOf(act.place));
  scroller.setAttribute("aria-activedescendant", `row-${chosen}`);
  reveal(act);
  draw();
}

// The nearest act in a direction that passes a test, going round the ends if `wraps`.
function seek(direction, test, wraps = false) {
  for (let distance = 1; distance <= count; distance++) {
    const index = chosen + direction * distance;
    if (!wraps && (index < 0 || index >= count)) break;
    if (test(actAt((index + count) % count))) return (index + count) % count;
  }
  return undefined;
}

function find(direction) {
  const query = byId("find").value.trim().toLowerCase();
  const number = /^[\d,]+$/.test(query) ? Number(query.replaceAll(",", "")) : undefined;
  const matches = (act) => (number !== undefined ? act.number === number
    : `${act.text} ${act.place ? data.frames[act.place].position : ""}`.toLowerCase().includes(query));
  const found = seek(direction, matches, true);
  byId("find").classList.toggle("missing", found === undefined);
  choose(found);
}

function showPanel(id) {
  for (const tab of byId("tabs").children) {
    tab.classList.toggle("chosen", tab.dataset.panel === id);
    byId(tab.dataset.panel).hidden = tab.dataset.panel !== id;
  }
  choose(chosen);
}

const isPreemption = (act) => act.kind === "preempted";
const inThread = (direction) => {
  const worker = actAt(chosen).worker;
  choose(seek(direction, (act) => act.worker === worker));
};
const page = () => Math.floor(scroller.clientHeight / ROW) - 2;
const keys = new Map(Object.entries({
  ArrowDown: () => choose(chosen + 1), j: () => choose(chosen + 1),
  ArrowUp: () => choose(chosen - 1), k: () => choose(chosen - 1),
  ArrowRight: () => inThread(1), ArrowLeft: () => inThread(-1),
  PageDown: () => choose(chosen + page()), PageUp: () => choose(chosen - page()),
  Home: () => choose(0), End: () => choose(count - 1),
  n: () => choose(seek(1, isPreemption)), p: () => choose(seek(-1, isPreemption)),
  c: () => choose(actAt(chosen).cause >= 0 ? actAt(chosen).cause : undefined),
  e: () => choose(effects.get(chosen)),
  u: () => chooseFrame(chosenFrame + 1), d: () => chooseFrame(chosenFrame - 1),
  "/": () => byId("find").select(),
}));

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !count) return;
  if (event.target === byId("find")) {
    if (event.key === "Enter") find(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") scroller.focus();
  } else if (keys.has(event.key)) {
    event.preventDefault();
    keys.get(event.key)();
  }
};
byId("previous-preemption").onclick = keys.get("p");
byId("next-preemption").onclick = keys.get("n");
byId("to-end").onclick = keys.get("End");
byId("about").onclick = (event) => {
  if (!event.target.hash) return;
  event.preventDefault();
  choose(Number(event.target.hash.slice(1)));
};
for (const tab of byId("tabs").children) tab.onclick = () => showPanel(tab.dataset.panel);
scroller.onscroll = draw;
window.onresize = layOut;

document.title = byId("headline").textContent = data.report.split("\n", 1)[0];
byId("command").textContent = data.command;
byId("origin").textContent = data.origin.split("\n", 1)[0];
byId("report").textContent = data.report + data.origin;
byId("output").textContent = data.output || "The program printed nothing.";
chosen = count - 1;
layOut();
showPanel(count ? "step-panel" : "report");
scroller.focus();
