// The pieces of Pickomino.

import { piece, repeat, svg } from "scripts/dom.js";
import { counted } from "scripts/words.js";

const PIPS = {
  ONE: [[20, 20]],
  TWO: [
    [11, 29],
    [29, 11],
  ],
  THREE: [
    [11, 29],
    [20, 20],
    [29, 11],
  ],
  FOUR: [
    [11, 11],
    [11, 29],
    [29, 11],
    [29, 29],
  ],
  FIVE: [
    [11, 11],
    [11, 29],
    [20, 20],
    [29, 11],
    [29, 29],
  ],
};

/** A worm about 30 wide and 10 high, around a point. */
function worm(x, y, scale, tilt = 0) {
  return svg(
    "g",
    { class: "worm", transform: `translate(${x} ${y}) rotate(${tilt}) scale(${scale})` },
    svg("path", { d: "M-13 2q3-8 7-2t8-1 7 0l2-1" }),
    svg("circle", { class: "head", cx: 12, cy: -2, r: 3.4 }),
    svg("circle", { class: "eye", cx: 12.8, cy: -2.8, r: 1.1 }),
  );
}

export function wormIcon() {
  return svg("svg", { viewBox: "-17 -8 35 15", class: "worm-icon", "aria-hidden": "true" }, worm(0, 0, 1));
}

export function die(face, attributes) {
  const name = face.replace("PICKOMINO_FACE_", "");
  const marks =
    PIPS[name]?.map(([cx, cy]) => svg("circle", { class: "pip", cx, cy, r: 3.6 })) ??
    worm(19.5, 21, 1.1, -35);
  return piece(
    `die: ${name.toLowerCase()}`,
    { ...attributes, class: ["die", ...(attributes?.class ?? [])] },
    svg("svg", { viewBox: "0 0 40 40" }, svg("rect", { x: 1, y: 1, width: 38, height: 38, rx: 8 }), marks),
  );
}

function slab(...marks) {
  return svg(
    "svg",
    { viewBox: "0 0 40 70" },
    svg("rect", { x: 1, y: 1, width: 38, height: 68, rx: 6 }),
    marks,
  );
}

export function tile(number, attributes) {
  // What is printed on the tile: one more worm for every four numbers.
  const worms = Math.floor((number - 17) / 4);
  return piece(
    `tile ${number}, ${counted(worms, "worm")}`,
    { ...attributes, class: ["tile", `worms-${worms}`, ...(attributes?.class ?? [])] },
    slab(
      svg("text", { x: 20, y: 22 }, number),
      svg("path", { class: "divider", d: "M7 28h26" }),
      repeat(worms, (index) => worm(19.5, 49 + (index - (worms - 1) / 2) * 8.6, 0.82)),
    ),
  );
}

export function turnedTile(number, fresh) {
  const cross = svg("path", { class: "divider", d: "M13 42l14 14m0-14L13 56" });
  const back = slab(svg("text", { x: 20, y: 22 }, number), cross);
  return piece(`tile ${number}, turned face down`, { class: ["tile", "turned", fresh && "fresh"] }, back);
}

export function gap(label, number) {
  return piece(label, { class: "tile gap" }, slab(svg("text", { x: 20, y: 22 }, number)));
}
