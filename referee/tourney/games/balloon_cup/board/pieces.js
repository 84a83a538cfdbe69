// The pieces of Balloon Cup and Piñata. Each colour also has a shape of its own.

import { piece, svg } from "scripts/dom.js";

// Around the origin, about 10 across.
const SHAPES = {
  red: "M0 4.6C-7.5-.6-3.4-7 0-2.6 3.4-7 7.5-.6 0 4.6z",
  yellow: "M0-5.4l1.6 3.6 3.8.4-2.9 2.6.9 3.8L0 3l-3.4 2 .9-3.8-2.9-2.6 3.8-.4z",
  green: "M0-4.8l5 8.8H-5z",
  blue: "M0-5.4L4.4 0 0 5.4-4.4 0z",
  grey: "M-4.2 0a4.2 4.2 0 1 0 8.4 0 4.2 4.2 0 1 0-8.4 0z",
  wild: "M-1.5-5h3v3.5H5v3H1.5V5h-3V1.5H-5v-3h3.5z",
};

export function colourName(colour) {
  return colour.replace("BALLOON_CUP_COLOUR_", "").toLowerCase();
}

function shape(name, x, y, scale, classes) {
  return svg("path", { class: classes, d: SHAPES[name], transform: `translate(${x} ${y}) scale(${scale})` });
}

function balloon() {
  return [
    svg("path", { class: "string", d: "M19 49l3 9m9-9l-3 9" }),
    svg("rect", { class: "basket", x: 20.5, y: 57, width: 9, height: 7, rx: 1.5 }),
    svg("path", { class: "paint", d: "M25 13C3 13 1 36 19 51h12C49 36 47 13 25 13z" }),
  ];
}

function pinata() {
  const cone = (angle) =>
    svg("path", { class: "cone", d: "M-8-12L0-25 8-12z", transform: `rotate(${angle})` });
  return [
    svg("path", { class: "string", d: "M25 2v14M19 47q-4 8 0 17m6-16q4 8 0 18m6-19q4 8 0 17" }),
    svg("g", { transform: "translate(25 31)" }, [0, 72, 144, 216, 288].map(cone)),
    svg("circle", { class: "paint", cx: 25, cy: 31, r: 17 }),
  ];
}

function blank(...marks) {
  const paper = svg("rect", { class: "paper", x: 0.5, y: 0.5, width: 49, height: 69, rx: 5 });
  return svg("svg", { viewBox: "0 0 50 70" }, paper, marks);
}

export function card({ colour, value }, game, attributes) {
  const name = colourName(colour);
  return piece(
    `${name} ${value}${attributes?.class?.includes("shown") ? ", shown" : ""}`,
    { ...attributes, class: ["card", name, ...(attributes?.class ?? [])] },
    blank(
      game === "pinata" ? pinata() : balloon(),
      svg("text", { x: 25, y: 38 }, value),
      shape(name, 8.5, 8.5, 1.05, "corner"),
      shape(name, 41.5, 61.5, 1.05, "corner"),
    ),
  );
}

export function cardBack() {
  const cloud = "M16 41a5 5 0 0 1 1-10 8 8 0 0 1 15-1 5.5 5.5 0 0 1 2 11z";
  const frame = svg("rect", { class: "frame", x: 4.5, y: 4.5, width: 41, height: 61, rx: 3 });
  return piece(
    "hidden card",
    { class: "card back" },
    blank(frame, svg("path", { class: "cloud", d: cloud })),
  );
}

export function emptyPlace() {
  return piece("empty place", { class: "card empty" }, blank());
}

export function cube(colour) {
  const name = colourName(colour);
  const faces = [
    svg("path", { class: "paint", d: "M1 5l4-4h14v14l-4 4H1z" }),
    svg("path", { class: "light", d: "M1 5l4-4h14l-4 4z" }),
    svg("path", { class: "shade", d: "M15 5l4-4v14l-4 4z" }),
  ];
  const picture = svg("svg", { viewBox: "0 0 20 20" }, faces, shape(name, 8, 12, 1, "ink"));
  return piece(`${name} cube`, { class: ["cube", name] }, picture);
}

/** Give the `cost` while nobody has the trophy. */
export function trophy(colour, cost, fresh) {
  const name = colourName(colour);
  const picture = svg(
    "svg",
    { viewBox: "0 0 30 30" },
    svg("path", { class: "handles", d: "M7 5H2.5q0 9 7 9M23 5h4.5q0 9-7 9" }),
    svg("path", {
      class: "paint",
      d: "M6.5 2h17c0 11-2 16-6.5 17.5V24l5 2v3H8v-3l5-2v-4.5C8.5 18 6.5 13 6.5 2z",
    }),
    shape(name, 15, 9.5, 1, "ink"),
  );
  const label = cost ? `${name} trophy, for ${cost} cubes` : `${name} trophy`;
  return piece(label, { class: ["trophy", name, fresh && "fresh"] }, picture);
}

export function landscape(mountain) {
  const ground = mountain
    ? [
        svg("path", { class: "far", d: "M0 44l22-22 20 16 22-12 30 16 26-22 24 14 16-10v36H0z" }),
        svg("path", { class: "near", d: "M0 60l34-24 14 8L80 8l26 30 16-8 38 30z" }),
        svg("path", { class: "snow", d: "M80 8l11 13-7-2-4 5-4-5-7 1z" }),
      ]
    : [
        svg("path", { class: "far", d: "M0 40q40-8 80-1t80-3v24H0z" }),
        svg("path", { class: "near", d: "M0 47q45 6 85-1t75 2v12H0z" }),
      ];
  const box = { viewBox: "0 0 160 60", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", { ...box, class: ["landscape", mountain ? "mountain" : "plain"] }, ground);
}
