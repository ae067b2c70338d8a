"use strict";
// Text from levels and rules reaches the page through textContent alone.

const byId = (id) => document.getElementById(id);
const { tile, levels, rules } = JSON.parse(byId("data").textContent);
const STEPS = { u: [0, -1], r: [1, 0], d: [0, 1], l: [-1, 0] };
const PAUSE = 450; // milliseconds between steps, when playing
const at = { level: 0, step: 0, timer: null };

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const clamp = (number, count) => Math.max(0, Math.min(number, count - 1));
const same = (one, other) => one[0] === other[0] && one[1] === other[1];
const middle = (cell) => cell.map((place) => (place + 0.5) * tile);
const level = () => levels[at.level];

function element(name, text, properties = {}) {
  return Object.assign(document.createElement(name), { textContent: text }, properties);
}

function shape(name, attributes, text = "") {
  const made = document.createElementNS(byId("board").namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

function fill(id, children) {
  byId(id).replaceChildren();
  for (const child of children) byId(id).append(child);
}

function markCurrent(id, index) {
  byId(id).querySelector(':scope > [aria-current="true"]')?.removeAttribute("aria-current");
  const current = byId(id).children[index];
  current?.setAttribute("aria-current", "true");
  return current;
}

function reveal(child) {
  const [inner, outer] = [child, child.parentNode].map((each) => each.getBoundingClientRect());
  child.parentNode.scrollTop +=
    Math.min(inner.top - outer.top - 4, 0) + Math.max(inner.bottom - outer.bottom + 4, 0);
}

// Where the player and the boxes are before `step`. In LURD notation, a capital is a push.
function position(step) {
  const boxes = [...level().boxes];
  let player = level().player;
  for (const move of level().frames.slice(0, step).flatMap((frame) => [...frame.moves])) {
    player = moved(player, move);
    const pushed = move < "a" ? boxes.findIndex((box) => same(box, player)) : -1;
    if (pushed >= 0) boxes[pushed] = moved(player, move);
  }
  return { player, boxes };
}

function moved([x, y], move, far = 1) {
  const [dx, dy] = STEPS[move.toLowerCase()];
  return [x + far * dx, y + far * dy];
}

function showLevel(index, step = 0) {
  at.level = clamp(index, levels.length);
  const { title, reason, note, expanded, impasses, frames } = level();
  reveal(markCurrent("levels", at.level));
  byId("title").textContent = /^\d+$/.test(title) ? `Level ${title}` : title;
  byId("replay").hidden = byId("why").hidden = !frames.length;
  const steps = counted(frames.length - 1, "step");
  byId("effort").textContent = frames.length
    ? `${reason ? `Not solved (${reason}) after` : "Solved in"} ${steps} · ` +
      `${counted(impasses, "impasse")} · ${counted(expanded, "state")} expanded`
    : note;
  if (!frames.length) return;
  drawGround(level());
  fill("timeline", frames.map((frame, index) =>
    element("button", index + 1 < frames.length ? index + 1 : "end", {
      className: frame.impasse ? "impasse" : "",
      title: frame.impasse ? "impasse" : "",
      onclick: () => go(index),
    })));
  showStep(step);
}

function drawGround({ size: [width, height], ground, boxes }) {
  byId("board").setAttribute("viewBox", `-14 -14 ${width * tile + 14} ${height * tile + 14}`);
  byId("board").style.maxWidth = `${width * tile * 2}px`;
  byId("ground").setAttribute("href", ground);
  const places = (count) => [...Array(count).keys()];
  fill("rulers", [
    ...places(width).map((x) => shape("text", { x: (x + 0.5) * tile, y: -4 }, x)),
    ...places(height).map((y) => shape("text", { x: -7, y: (y + 0.6) * tile }, y)),
  ]);
  fill("pieces", places(boxes.length + 1).map(() => shape("use", {})));
}

function showStep(step) {
  const { frames, goals } = level();
  if (!frames.length) return;
  at.step = clamp(step, frames.length);
  const { summary, impasse, moves, options } = frames[at.step];
  const { player, boxes } = position(at.step);
  [...boxes, player].forEach((cell, index) => {
    const piece = byId("pieces").children[index];
    const box = goals.some((goal) => same(goal, cell)) ? "#box-on-goal" : "#box";
    piece.setAttribute("href", index < boxes.length ? box : "#player");
    piece.style.transform = `translate(${cell[0] * tile}px, ${cell[1] * tile}px)`;
  });
  const walk = [player];
  for (const move of moves) walk.push(moved(walk.at(-1), move));
  fill("walk", [shape("polyline", { points: walk.map(middle).join(" ") })]);
  reveal(markCurrent("timeline", at.step));
  const ending = level().reason ? "Given up" : "The end";
  byId("step").textContent =
    moves ? `Step ${at.step + 1} of ${frames.length - 1}: ${options[0][0]}` : ending;
  Object.assign(byId("summary"), { textContent: summary, className: impasse ? "impasse" : "" });
  byId("candidates").hidden = !options.length;
  fill("options", options.map(optionRow));
  fill("arrows", options.map(([, action, outcome]) => arrow(action, outcome, boxes)));
  showOption(0);
}

function optionRow([name, , outcome, advice, value], index) {
  const className = outcome === "chosen" ? "chosen" : "";
  const row = element("tr", "", { className, onclick: () => showOption(index) });
  row.insertCell().append(element("button", name));
  row.append(...[outcome, advice?.toFixed(2), value?.toFixed(3)].map((text) => element("td", text)));
  return row;
}

function arrow(action, outcome, boxes) {
  if (!action) return shape("g", {});
  const [cell, [letter]] = action;
  const pushes = boxes.some((box) => same(box, cell));
  const [x, y] = middle(moved(cell, letter, pushes ? 0.62 : -0.38));
  const size = outcome === "chosen" ? 1.25 : 0.7;
  return shape("path", {
    d: "M0-10l8 9h-5v8h-6v-8h-5z",
    class: outcome === "chosen" ? "chosen" : "",
    transform: `translate(${x} ${y}) rotate(${90 * "urdl".indexOf(letter)}) scale(${size})`,
  });
}

function showOption(index) {
  const [name, action, , , , says = [], hidden] = level().frames[at.step].options[index] ?? [];
  markCurrent("options", index);
  [...byId("arrows").children].forEach((each, n) => each.classList.toggle("picked", n === index));
  byId("about").textContent =
    name ? `${says.length ? "What the rules say of" : "No rule speaks for or against"} ${name}` : "";
  const showRule = (number) => {
    const { text = "", cells = [] } = rules[level().rules[says[number]?.[2]]] ?? {};
    markCurrent("says", number);
    Object.assign(byId("rule"), { textContent: text, hidden: !text });
    fill("tested", action ? cells.map((cell) => testedCell(action, cell)) : []);
  };
  fill("says", [
    ...says.map(([rule, words], number) =>
      element("button", `${rule}: ${words}`, { onclick: () => showRule(number) })),
    element("small", hidden ? `and ${hidden} more` : ""),
  ]);
  showRule(0);
}

// A rule's cells are counted ahead and to the right of the one that the box would enter.
function testedCell([cell, [letter]], [ahead, right]) {
  const clockwise = "urdlu"["urdl".indexOf(letter) + 1];
  const [x, y] = moved(moved(cell, letter, ahead + 1), clockwise, right);
  return shape("rect", { x: x * tile + 1, y: y * tile + 1, width: tile - 2, height: tile - 2, rx: 3 });
}

function pause() {
  clearInterval(at.timer);
  at.timer = null;
  byId("play").textContent = "Play";
}

function play() {
  if (at.timer) return pause();
  const ended = () => at.step >= level().frames.length - 1;
  if (ended()) showStep(0);
  byId("play").textContent = "Pause";
  at.timer = setInterval(() => {
    showStep(at.step + 1);
    if (ended()) pause();
  }, PAUSE);
}

function go(step, index = at.level) {
  pause();
  if (clamp(index, levels.length) === at.level) showStep(step);
  else showLevel(index, step);
}

function nextImpasse() {
  for (let index = at.level; index < levels.length; index++) {
    const step = levels[index].frames.findIndex(
      (frame, number) => frame.impasse && (index > at.level || number > at.step));
    if (step >= 0) return go(step, index);
  }
}

const KEYS = {
  Home: (byId("first").onclick = () => go(0)),
  ArrowLeft: (byId("back").onclick = () => go(at.step - 1)),
  " ": (byId("play").onclick = play),
  ArrowRight: (byId("forward").onclick = () => go(at.step + 1)),
  End: (byId("last").onclick = () => go(Infinity)),
  ArrowUp: () => go(0, at.level - 1),
  ArrowDown: () => go(0, at.level + 1),
  i: nextImpasse,
  I: nextImpasse,
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  if (event.key === " ") document.activeElement.blur(); // or Firefox would also press that button
  KEYS[event.key]();
});

const solved = levels.filter((each) => !each.reason).length;
byId("totals").textContent = `${solved.toLocaleString("en")} of ${counted(levels.length, "level")} solved`;
fill("levels", levels.map(({ title, reason, impasses }, index) => {
  const button = element("button", "", { title, onclick: () => go(0, index) });
  const className = reason ? "unsolved" : impasses ? "impasse" : "";
  const note = reason ?? (impasses ? counted(impasses, "impasse") : "no impasse");
  button.append(element("span", title), element("small", note, { className }));
  return button;
}));
showLevel(0);
