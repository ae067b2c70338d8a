const byId = (id) => document.getElementById(id);
const { noun, problems, says } = JSON.parse(byId("data").textContent);
const PAUSE = 450; // milliseconds between steps, when playing
const STRONGEST = 3; // rules that are listed before the rest are asked for
const at = { problem: -1, step: 0, timer: null, scene: null, order: [], sort: "number", allRules: false };

const clamp = (number, count) => Math.max(0, Math.min(number, count - 1));
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
const problem = () => problems[at.problem];
const worded = (text) => at.scene.worded?.(text) ?? text;
const link = (text, id, onclick) => element("button", text, { id, className: "link", onclick });
const named = ({ title }) => (/^\d+$/.test(title) ? `${noun[0].toUpperCase()}${noun.slice(1)} ${title}` : title);

function markCurrent(id, index) {
  byId(id).querySelector(':scope > [aria-current="true"]')?.removeAttribute("aria-current");
  const current = byId(id).children[index];
  current?.setAttribute("aria-current", "true");
  return current;
}

function reveal(child, box, top = 4) {
  const [inner, outer] = [child, box].map((each) => each.getBoundingClientRect());
  box.scrollTop += Math.min(inner.top - outer.top - top, 0) + Math.max(inner.bottom - outer.bottom + 4, 0);
}

// The list

problems.forEach((each, number) => Object.assign(each, {
  number, steps: Math.max(each.frames.length - 1, 0), searched: each.expanded - each.studied,
}));
if (problems.every(({ title, file }) => !file && title.includes("/"))) { // they are named by their paths
  problems.forEach((each) => ([, each.file, each.title] = each.title.match(/^(.*)\/(.*)$/s)));
}
const failed = (each) => Number(Boolean(each.reason) && each.frames.length > 0);
const ORDERS = {
  number: (one, other) => one.number - other.number,
  steps: (one, other) => other.steps - one.steps,
  searched: (one, other) => other.searched - one.searched,
};

const severalFiles = new Set(problems.map(({ file }) => file)).size > 1;

function sortList(key) {
  Object.assign(at, { sort: key, order: [...problems].sort(ORDERS[key]).map(({ number }) => number) });
  for (const name in ORDERS) {
    byId(`by-${name}`).parentNode.ariaSort = name !== key ? "none" : key === "number" ? "ascending" : "descending";
  }
  byId("problems").replaceChildren(...at.order.map((number) => {
    const { title, file, reason, steps, searched } = problems[number];
    const name = element("button", title, { title }, element("small", severalFiles ? file : ""));
    return element("tr", "", { onclick: () => go(0, number) },
      element("td", "", {}, name),
      element("td", reason ?? steps.toLocaleString("en"), { className: reason ? "bad" : "" }),
      element("td", searched.toLocaleString("en")));
  }));
}

function showTotals() {
  const solved = problems.filter(({ reason }) => !reason);
  const from = !severalFiles && problems[0].file ? ` of ${problems[0].file}` : "";
  byId("totals").textContent = `${solved.length.toLocaleString("en")} of ${counted(problems.length, noun)}${from} solved`;
  const most = (some) => [...some].sort(ORDERS.searched)[0];
  const links = [["Hardest, of those given up", most(problems.filter(failed))], ["Hardest", most(solved)]];
  if (links[0][1]) links[1][0] += ", of those solved";
  byId("hardest").replaceChildren(...links.filter(([, each]) => each && problems.length > 1).map(([words, each]) =>
    element("p", `${words}: `, {},
      element("button", named(each), { className: "link", onclick: () => go(0, each.number) }),
      `${severalFiles && each.file ? ` of ${each.file}` : ""}, with ${counted(each.searched, "state")} searched`)));
}

// One problem

function showProblem(number, step) {
  at.problem = number;
  const { file, reason, note, steps, searched, studied, practised, impasses, frames, scene, rewarded, subgoals } = problem();
  reveal(markCurrent("problems", at.order.indexOf(number)), byId("list"), 32);
  byId("title").replaceChildren(named(problem()), element("small", file ? ` ${file}` : ""));
  byId("replay").hidden = byId("why").hidden = !frames.length;
  const outcome = `${reason ? `Not solved (${reason}) after` : "Solved in"} ${counted(steps, "step")}`;
  const practice = practised ? ` (${practised.toLocaleString("en")} of them for practice, on other versions of it)` : "";
  const study = studied ? `, and ${studied.toLocaleString("en")} more studied afterwards, to learn from` : "";
  byId("effort").textContent = !frames.length ? note
    : `${outcome} · ${counted(impasses, "impasse")} · ${counted(searched, "state")} searched${practice}${study}`;
  if (!frames.length) return remember();
  byId("value").textContent = rewarded ? "Value" : subgoals ? "Choices to goal" : "Steps to goal";
  at.scene = scenes[scene.kind](byId("stage"), scene, frames);
  document.body.classList.toggle("wide", Boolean(at.scene.wide));
  document.querySelectorAll(".legend").forEach((each) => (each.textContent = at.scene.legend ?? ""));
  byId("timeline").replaceChildren(...frames.map(({ impasse }, index) =>
    element("button", index < steps ? index + 1 : "end", {
      className: impasse ? "impasse" : "", title: impasse ? "impasse" : "", onclick: () => go(index),
    })));
  showStep(step);
  at.scene.fit?.();
}

function showStep(step) {
  const { frames, steps, reason } = problem();
  if (!frames.length) return;
  at.step = clamp(step, frames.length);
  const { grounds, action, options, more } = frames[at.step];
  at.scene.step(at.step);
  reveal(markCurrent("timeline", at.step), byId("timeline"));
  byId("step").textContent =
    at.step < steps ? `Step ${at.step + 1} of ${steps}: ${action}` : reason ? "Given up" : "The end";
  showReason(frames[at.step], frames);
  Object.assign(byId("grounds"), { textContent: grounds ?? "", hidden: !grounds });
  byId("candidates").hidden = byId("words").hidden = !options.length;
  byId("candidates").classList.toggle("unvalued", options.every(([, , , , value]) => value === null));
  byId("options").replaceChildren(...options.map(optionRow));
  byId("more").textContent = more ? `and ${counted(more, "candidate")} with lower advice` : "";
  byId("candidates").scrollTop = 0;
  showOption(0);
  remember();
}

// The answer comes first. Under it goes what led up to it: an impasse here, or the choice of its subgoal.
function showReason({ reason, pursuit, background, impasse, search, began }, frames) {
  const answer = [reason, pursuit].filter(Boolean).join(" ");
  Object.assign(byId("summary"), { textContent: worded(answer), className: impasse ? "impasse" : "" });
  const before = began != null ? frames[began].reason : impasse ? background : "";
  byId("background").textContent = before && `${began != null ? `At step ${began + 1}` : "Before that"}: ${worded(before)}`;
  if (began != null) {
    byId("background").append(" ", link(`Go to step ${began + 1}`, "began", () => go(began)));
  } else if (search != null && search !== at.step) {
    byId("summary").append(" ", link(`Go to the search, at step ${search + 1}`, "search", () => go(search)));
  }
}

function optionRow([name, , fate, advice, value], index) {
  const steps = value === null ? "" : { 0: "never", "-1": "goes back" }[value] ?? value;
  const cells = [fate, advice === null ? "" : signed(advice), problem().rewarded ? value?.toFixed(3) : steps];
  return element("tr", "", { className: fate === "chosen" ? "chosen" : "", onclick: () => showOption(index) },
    element("td", "", {}, element("button", worded(name))), ...cells.map((text) => element("td", text ?? "")));
}

// What the rules say of one candidate. Their numbers, and that of the rest, add up to its advice.
function showOption(index) {
  const [name = "", option, , advice, , places = []] = problem().frames[at.step].options[index] ?? [];
  const said = places.map((place) => says[problem().says[place]]);
  const shown = at.allRules ? said : said.slice(0, STRONGEST), rest = said.slice(shown.length);
  const showRule = (number) => {
    markCurrent("says", number);
    Object.assign(byId("rule"), { textContent: said[number]?.text ?? "", hidden: !said[number]?.text });
    at.scene.pick?.(option, said[number]?.tests);
  };
  const line = (words, text, properties) =>
    element("button", "", properties, element("b", words), element("span", text));
  markCurrent("options", index);
  const total = advice == null ? "" : `: ${signed(advice)} in all`;
  byId("about").textContent =
    !name ? "" : said.length ? `What the rules say of ${worded(name)}${total}` : `No rule speaks for or against ${worded(name)}`;
  byId("says").replaceChildren(...shown.map((say, number) =>
    line(say.words, say.if ? `${say.rule}: ${say.if}` : say.rule, { onclick: () => showRule(number) })));
  if (said.length > STRONGEST) {
    const sum = rest.reduce((total, { number }) => total + (number ?? 0), 0);
    const onclick = () => { at.allRules = !at.allRules; showOption(index); };
    byId("says").append(line(rest.length ? signed(sum) : "",
      rest.length ? `Show the other ${counted(rest.length, "rule")}` : "Show only the strongest",
      { id: "rest", onclick }));
  }
  showRule(0);
}

// Moving about. The address keeps the place, so that a reload or a link comes back to it.

function remember() {
  const place = new URLSearchParams({ [noun]: at.problem + 1, step: at.step + 1, sort: at.sort });
  if (!at.timer) history.replaceState(null, "", `#${place}`); // browsers limit how often that may be
}

function recall() {
  const place = new URLSearchParams(location.hash.slice(1)), index = (key) => (parseInt(place.get(key)) || 1) - 1;
  sortList(Object.hasOwn(ORDERS, place.get("sort")) ? place.get("sort") : "number");
  showProblem(clamp(index(noun), problems.length), index("step"));
}

function pause() {
  clearInterval(at.timer);
  at.timer = null;
  byId("play").textContent = "Play";
}

function play() {
  if (at.timer) return go(at.step);
  if (at.step >= problem().steps) showStep(0);
  byId("play").textContent = "Pause";
  at.timer = setInterval(() => (at.step + 1 < problem().steps ? showStep : go)(at.step + 1), PAUSE);
}

function go(step, number = at.problem) {
  pause();
  if (number === at.problem) return showStep(step);
  byId("contents").open = !PHONE.matches;
  showProblem(number, step);
}

function along(places) {
  return at.order[clamp(at.order.indexOf(at.problem) + places, problems.length)];
}

function nextImpasse() {
  for (const number of at.order.slice(at.order.indexOf(at.problem))) {
    const step = problems[number].frames.findIndex(
      ({ impasse }, index) => impasse && (number !== at.problem || index > at.step));
    if (step >= 0) return go(step, number);
  }
}

const PHONE = matchMedia("(max-width: 60rem)");
const KEYS = {
  Home: (byId("first").onclick = () => go(0)),
  ArrowLeft: (byId("back").onclick = () => go(at.step - 1)),
  " ": (byId("play").onclick = play),
  ArrowRight: (byId("forward").onclick = () => go(at.step + 1)),
  End: (byId("last").onclick = () => go(Infinity)),
  ArrowUp: () => go(0, along(-1)),
  ArrowDown: () => go(0, along(1)),
  i: nextImpasse,
  I: nextImpasse,
};

document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  if (event.key === " ") document.activeElement.blur(); // or Firefox would also press that button
  KEYS[event.key]();
});
for (const key in ORDERS) {
  byId(`by-${key}`).onclick = () => {
    sortList(key);
    markCurrent("problems", at.order.indexOf(at.problem));
    byId("list").scrollTop = 0;
    remember();
  };
}
addEventListener("resize", () => at.scene?.fit?.());
addEventListener("hashchange", recall);
(PHONE.onchange = () => (byId("contents").open = !PHONE.matches))();
byId("by-number").textContent = noun[0].toUpperCase() + noun.slice(1);
showTotals();
recall();
