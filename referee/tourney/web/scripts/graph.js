// One seat's chance to win through a match, and how much of each change was luck and how much was choice.

import { html, svg } from "scripts/dom.js";
import { cost, frameOfMove } from "scripts/frames.js";
import { percent, points } from "scripts/words.js";

// A strip never magnifies a change of less than this to its full height.
const LEAST_SCALE = 0.05;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** What a frame's move adds to a seat's chance: the mover loses its cost, and the others share it by their chances. */
function effectOfMove({ decision, chances }, seat) {
  if (!decision) return 0;
  if (decision.seat === seat) return -cost(decision);
  const others = sum(chances) - chances[decision.seat];
  return cost(decision) * (others > 0 ? chances[seat] / others : 1 / (chances.length - 1));
}

/** Splits the change from each frame to the next into the effect of a move, and the rest, which is luck. */
function causes(frames, seat) {
  const choice = frames.slice(0, -1).map((frame) => effectOfMove(frame, seat));
  const luck = choice.map(
    (effect, index) => frames[index + 1].chances[seat] - frames[index].chances[seat] - effect,
  );
  return { luck, choice };
}

function canvas(last, classes, ...shapes) {
  const box = { viewBox: `0 0 ${last} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", { ...box, class: classes }, shapes, svg("path", { class: "rule", d: `M0 .5H${last}` }));
}

function curves(frames, seat) {
  const last = Math.max(1, frames.length - 1);
  const line = (whose) =>
    `M${frames.map((frame, index) => `${index} ${1 - frame.chances[whose]}`).join("L")}`;
  const seats = [...frames[0].chances.keys()];
  const others = seats.length > 2 ? seats.filter((other) => other !== seat) : [];
  return canvas(
    last,
    `curves seat-${seat}`,
    svg("path", { class: "area", d: `${line(seat)}V1H0z` }),
    others.map((other) => svg("path", { class: "other", d: line(other) })),
    svg("path", { class: "own", d: line(seat) }),
  );
}

function strip(kind, changes, scale) {
  const bar = (change, index) => (change ? `M${index} .5v${-change / scale / 2}h1V.5z` : "");
  return canvas(
    Math.max(1, changes.length),
    `strip ${kind}`,
    svg("path", { class: "bars", d: changes.map(bar).join("") }),
  );
}

function account(frames, seat, { luck, choice }, ending) {
  const isOwn = (index) => frames[index].decision?.seat === seat;
  const term = (name, value) => html("div", null, html("dt", null, name), html("dd", null, value));
  return html(
    "dl",
    { class: "account" },
    term("Start", percent(frames[0].chances[seat])),
    term("Luck", points(sum(luck))),
    term("Own moves", points(sum(choice.filter((_, index) => isOwn(index))))),
    term("Others’ moves", points(sum(choice.filter((_, index) => !isOwn(index))))),
    term({ forfeit: "At forfeit", stalled: "At stall" }[ending] ?? "End", percent(frames.at(-1).chances[seat])),
  );
}

/** `marks` are the frames of the costliest moves, worst first. Returns the element, and what moves its cursor. */
export function drawGraph({ faults, ending, bots }, frames, seat, marks, seek) {
  const last = Math.max(1, frames.length - 1);
  const changes = causes(frames, seat);
  const scale = Math.max(LEAST_SCALE, ...[...changes.luck, ...changes.choice].map(Math.abs));
  const reading = html("span");
  const cursor = html("div", { class: "cursor" }, reading);
  const scrub = (event) => {
    const box = plot.getBoundingClientRect();
    if (event.buttons === 1) seek(Math.round(((event.clientX - box.left) / box.width) * last));
  };
  const mark = (index, text, title, kind) => {
    const position = { "--x": index / last, "--y": frames[index].chances[seat] };
    const onpointerdown = (event) => {
      event.stopPropagation();
      seek(index);
    };
    return html("span", { class: ["mark", kind], title, onpointerdown, ...position }, text);
  };
  const costly = marks.map((index, order) => mark(index, order + 1, `Move ${frames[index].decision.number}`));
  const faulty = faults.map((fault) =>
    mark(frameOfMove(frames, fault.after_moves + 1), "!", `Fault of ${bots[fault.seat]}`, "bad"),
  );
  const plot = html(
    "div",
    { class: "plot", onpointerdown: scrub, onpointermove: scrub },
    html("div", { class: "marked" }, curves(frames, seat), costly.reverse(), faulty),
    strip("luck", changes.luck, scale),
    strip("choice", changes.choice, scale),
    cursor,
  );
  const labels = html(
    "div",
    { class: "labels" },
    html(
      "div",
      { class: "scale" },
      ["100%", "50%", "0%"].map((text) => html("span", null, text)),
    ),
    html("span", null, "Luck"),
    html("span", null, "Choice"),
  );
  const graph = html("div", { class: "graph" }, labels, plot);
  return {
    element: html("div", null, graph, account(frames, seat, changes, ending)),
    point(index) {
      cursor.style.setProperty("--x", index / last);
      reading.textContent = percent(frames[index].chances[seat]);
    },
  };
}
