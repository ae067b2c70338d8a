"use strict";
// Users' text reaches the page through textContent alone.

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function element(name, text = "", properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), { textContent: text }, properties);
  made.append(...children);
  return made;
}

// A scene fills the stage for one problem, and returns `step(number)`, which shows a state. It may
// also return `pick(option, tests)`, `fit()` for when the stage has a new size, `wide`, a `legend`,
// and `worded(text)`, which says the names of its actions more plainly.
const scenes = {
  text(stage, _, frames) {
    return { step: (step) => stage.replaceChildren(element("pre", frames[step].view)) };
  },

  picture(stage, _, frames) {
    const image = element("img", "", { alt: "The state" });
    stage.replaceChildren(image);
    return { step: (step) => (image.src = frames[step].view) };
  },

  facts(stage, { facts, goal }, frames) {
    const MOST = 200; // in one list
    const list = (title, places, className) => {
      const texts = places.map((place) => facts[place]).sort(new Intl.Collator("en", { numeric: true }).compare);
      const items = texts.slice(0, MOST).map((text) => element("li", text));
      if (texts.length > MOST) items.push(element("li", `and ${(texts.length - MOST).toLocaleString("en")} more`));
      return items.length ? [element("h4", title), element("ul", "", { className }, ...items)] : [];
    };
    return {
      step(step) {
        const holds = new Set();
        for (const { view: [came, went] } of frames.slice(0, step + 1)) {
          came.forEach((place) => holds.add(place));
          went.forEach((place) => holds.delete(place));
        }
        const [coming, going] = frames[step + 1]?.view ?? [[], []];
        const wanted = goal.filter((place) => !holds.has(place));
        stage.replaceChildren(element("div", "", { id: "facts" },
          ...list("This step makes true", coming, "good"), ...list("and false", going, "bad"),
          ...list(`Wanted: ${wanted.length} of ${counted(goal.length, "goal")}`, wanted, ""),
          ...list("True now", [...holds], "")));
      },
    };
  },
};
