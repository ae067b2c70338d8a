// The board, with the walk to the next push, an arrow for each option, a subgoal's way, and the cells that a rule tests.
scenes.sokoban = (stage, { tile, size: [width, height], ground, pieces, goals, ...start }, frames) => {
  const STEPS = { u: [0, -1], r: [1, 0], d: [0, 1], l: [-1, 0] };
  const same = (one, other) => one[0] === other[0] && one[1] === other[1];
  const middle = (cell) => cell.map((place) => (place + 0.5) * tile);
  const moved = ([x, y], move, far = 1) => {
    const [dx, dy] = STEPS[move.toLowerCase()];
    return [x + far * dx, y + far * dy];
  };
  const shape = (name, attributes, ...children) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
    made.append(...children);
    return made;
  };

  // Where the player and the boxes are before `step`. In LURD notation, a capital is a push.
  function position(step) {
    const boxes = [...start.boxes];
    let player = start.player;
    for (const move of frames.slice(0, step).flatMap((frame) => [...frame.view])) {
      player = moved(player, move);
      const pushed = move < "a" ? boxes.findIndex((box) => same(box, player)) : -1;
      if (pushed >= 0) boxes[pushed] = moved(player, move);
    }
    return { player, boxes };
  }

  function arrow(pushes, className = "") {
    if (!pushes) return [];
    const [[cell, [letter]]] = pushes;
    const [x, y] = middle(moved(cell, letter, now.boxes.some((box) => same(box, cell)) ? 0.62 : -0.38));
    const turn = 90 * "urdl".indexOf(letter);
    return [shape("path", {
      d: "M0-10l8 9h-5v8h-6v-8h-5z",
      class: className,
      transform: `translate(${x} ${y}) rotate(${turn}) scale(${className === "chosen" ? 1.25 : 0.7})`,
    })];
  }

  // A rule's cells are counted ahead and to the right of the one that the box would enter.
  function testedCell([cell, [letter]], [ahead, right]) {
    const clockwise = "urdlu"["urdl".indexOf(letter) + 1];
    const [x, y] = moved(moved(cell, letter, ahead + 1), clockwise, right);
    return shape("rect", { x: x * tile + 1, y: y * tile + 1, width: tile - 2, height: tile - 2, rx: 3 });
  }

  // The way of a subgoal's box, and a frame around the cell where it ends.
  function route(pushes, className) {
    if (!(pushes?.length > 1)) return [];
    const cells = [pushes[0][0], ...pushes.map(([cell, [letter]]) => moved(cell, letter))], [x, y] = cells.at(-1);
    return [shape("g", { class: className },
      shape("polyline", { points: cells.map(middle).join(" ") }),
      shape("rect", { x: x * tile + 3, y: y * tile + 3, width: tile - 6, height: tile - 6, rx: 3 }))];
  }

  let now = {}; // the boxes, and the pushes of the candidate that won
  const drawn = Object.entries(pieces).map(([id, markup]) =>
    Object.assign(shape("g", { id }), { innerHTML: markup }));
  const [rulers, walk, routes, movers, tested, arrows, picked] =
    ["rulers", "walk", "routes", "pieces", "tested", "arrows", "picked"].map((id) => shape("g", { id }));
  movers.append(...[...start.boxes, start.player].map(() => shape("use", {})));
  const board = shape("svg", { id: "board", role: "img", "aria-label": "The board" },
    shape("defs", {}, ...drawn), shape("image", { href: ground }), rulers, walk, routes, movers, tested, arrows, picked);
  board.style.maxWidth = `${width * tile * 2}px`;
  stage.replaceChildren(board);

  return {
    wide: width > 14,
    legend: "A cell is column,row. Green is what was chosen, and dots are the player's walk. Purple is the candidate "
      + "that you pick, and the cells that its rule tests: they count from where the box ends up.",
    worded: (text) => text.replace(/bring\(\((\d+), (\d+)\), \((\d+), (\d+)\)\)/g, "bring $1,$2 to $3,$4"),
    // The numbers keep their size on the screen, so a small tile has only every second or fifth.
    fit() {
      board.setAttribute("viewBox", `0 0 ${(width + 1) * tile} ${(height + 1) * tile}`);
      const pixel = 1 / (board.getScreenCTM()?.a || 1), margin = 19 * pixel;
      const every = [1, 2, 5, 10].find((count) => count * tile > 17 * pixel) ?? 20;
      const marks = (count) => [...Array(count).keys()].filter((place) => place % every === 0);
      board.setAttribute("viewBox", `${-margin} ${-margin} ${width * tile + margin} ${height * tile + margin}`);
      rulers.setAttribute("font-size", 11.5 * pixel);
      rulers.replaceChildren(
        ...marks(width).map((x) => shape("text", { x: (x + 0.5) * tile, y: -5 * pixel }, x)),
        ...marks(height).map((y) => shape("text", { x: -10 * pixel, y: (y + 0.5) * tile + 4 * pixel }, y)));
    },
    step(step) {
      const { player, boxes } = position(step), { view, options, began } = frames[step];
      [...boxes, player].forEach((cell, index) => {
        const box = goals.some((goal) => same(goal, cell)) ? "#box-on-goal" : "#box";
        movers.children[index].setAttribute("href", index < boxes.length ? box : "#player");
        movers.children[index].style.transform = `translate(${cell[0] * tile}px, ${cell[1] * tile}px)`;
      });
      const way = [player];
      for (const move of view) way.push(moved(way.at(-1), move));
      walk.replaceChildren(shape("polyline", { points: way.map(middle).join(" ") }));
      const won = (frame) => frame.options.find(([, , fate]) => fate === "chosen")?.[1];
      now = { boxes, won: won(frames[step]) };
      arrows.replaceChildren(...options.flatMap(([, pushes]) => arrow(pushes)), ...arrow(now.won, "chosen"));
      routes.replaceChildren(...route(won(frames[began ?? step]), "chosen"));
    },
    // Rules see a subgoal by its last push.
    pick(pushes, cells) {
      picked.replaceChildren(...(pushes === now.won ? [] : [...route(pushes, "picked"), ...arrow(pushes, "picked")]));
      tested.replaceChildren(...(pushes && cells || []).map((cell) => testedCell(pushes.at(-1), cell)));
    },
  };
};
document.head.append(element("style", `
  #rulers { fill: var(--quiet); text-anchor: middle; }
  @media (prefers-reduced-motion: no-preference) { #pieces use { transition: transform 0.15s; } }
  #walk { fill: none; stroke: #2563c9; stroke-width: 2.5; stroke-dasharray: 0 6; stroke-linecap: round; }
  #tested { fill: #a855f7; fill-opacity: 0.2; stroke: #a855f7; stroke-width: 1.5; }
  #arrows { fill: #8793a0; }
  #picked path { fill: #a855f7; }
  :is(#routes, #picked) g { fill: none; stroke: #1a8754; stroke-width: 2.5; stroke-linejoin: round; opacity: 0.7; }
  #picked > g.picked { stroke: #a855f7; }
  #arrows .chosen { fill: #1a8754; stroke: #fff; stroke-width: 0.7; }`));
