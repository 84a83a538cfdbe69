// One seat's chance to win through a match, and how much of each change was luck and how much was choice.

import { html, seatClass, svg } from "scripts/dom.js";
import { frameOfFault } from "scripts/frames.js";
import { change, percent } from "scripts/words.js";

// A strip never magnifies a change of less than this to its full height.
const LEAST_SCALE = 0.05;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Returns what a frame's move adds to a seat's chance. The mover loses its cost, and the others share that. */
function effectOfMove({ decision, chances }, seat) {
  if (!decision) return 0;
  if (decision.seat === seat) return -decision.cost;
  const others = sum(chances) - chances[decision.seat];
  return decision.cost * (others > 0 ? chances[seat] / others : 1 / (chances.length - 1));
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
    ["curves", seatClass(seat)],
    svg("path", { class: "area", d: `${line(seat)}V1H0z` }),
    others.map((other) => svg("path", { class: "other", d: line(other) })),
    svg("path", { class: "own", d: line(seat) }),
  );
}

function strip(kind, changes, scale) {
  const bar = (size, index) => (size ? `M${index} .5v${-size / scale / 2}h1V.5z` : "");
  return canvas(
    Math.max(1, changes.length),
    `strip ${kind}`,
    svg("path", { class: "bars", d: changes.map(bar).join("") }),
  );
}

/** Adds up what led from the first chance to the last. */
function account({ luck, ending }, frames, seat, choices) {
  const [start, end] = [frames[0], frames.at(-1)].map((frame) => frame.chances[seat]);
  const own = sum(choices.filter((_, index) => frames[index].decision?.seat === seat));
  const rest = end - start - sum(choices);
  const term = (name, value) => html("div", null, html("dt", null, name), html("dd", null, value));
  const addsUp = isLuckAChance(luck);
  return html(
    "dl",
    { class: "account" },
    term("Start", percent(start)),
    term("Own moves", change(own)),
    term("Others’ moves", change(sum(choices) - own)),
    addsUp
      ? [term("Luck", change(luck[seat])), term("Corrections", change(rest - luck[seat]))]
      : term("All else", change(rest)),
    term({ forfeit: "At forfeit", stalled: "At stall" }[ending] ?? "End", percent(end)),
    !addsUp && term("Luck", change(luck[seat])),
  );
}

/** Luck is a share of the opponents beaten, which is the chance to win only against a single opponent. */
function isLuckAChance(luck) {
  return luck.length === 2;
}

function explanation({ luck }) {
  const rest = isLuckAChance(luck)
    ? "Corrections are where it changed its mind."
    : "All else is chance, and where it changed its mind. Luck is counted apart, in the share of opponents beaten.";
  return html("p", { class: "quiet small" }, "All are estimates by the game’s value function. ", rest);
}

/**
 * `marks` are the frames of the costliest moves, worst first. `seek` gets a frame while the graph is dragged, and
 * `onRelease` is called afterwards. Returns the `element`, its `explanation`, and `point`, which moves its cursor.
 */
export function drawGraph(replay, frames, seat, marks, seek, onRelease) {
  const { faults, bots } = replay;
  const last = Math.max(1, frames.length - 1);
  const choices = frames.slice(0, -1).map((frame) => effectOfMove(frame, seat));
  const lucks = frames.slice(1).map((frame) => frame.luck[seat]);
  const scale = Math.max(LEAST_SCALE, ...[...lucks, ...choices].map(Math.abs));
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
    mark(frameOfFault(frames, fault), "!", `Fault of ${bots[fault.seat]}`, "bad"),
  );
  const plot = html(
    "div",
    { class: "plot", onpointerdown: scrub, onpointermove: scrub, onpointerup: onRelease },
    html("div", { class: "marked" }, curves(frames, seat), costly.reverse(), faulty),
    strip("luck", lucks, scale),
    strip("choice", choices, scale),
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
    element: html("div", null, graph, account(replay, frames, seat, choices)),
    explanation: explanation(replay),
    point(index) {
      cursor.style.setProperty("--x", index / last);
      reading.textContent = percent(frames[index].chances[seat]);
    },
  };
}
