// The board of any custom game: the game's own picture, or else a plain one made from the view.

import { Grid, isScalar, partsOf, rowsOf } from "boards/custom/grid.js";
import { button, html, seatName } from "scripts/dom.js";

const MOST_BUTTONS = 60;
// These parts of a view grow with each move, and repeat what the board and the log show.
const FOLDED = ["history", "information_state"];

// Whether the folded parts are open. It outlives a drawing, as the board is drawn afresh for each frame.
let foldedOpen = false;

function plain(value) {
  if (typeof value === "string") return html(value.includes("\n") ? "pre" : "span", { class: "text" }, value);
  if (isScalar(value)) return html("span", null, value === null ? "none" : String(value));
  if (!Array.isArray(value)) return labelled(Object.entries(value));
  if (!value.length) return html("span", { class: "quiet" }, "none");
  const isLine = (line) => typeof line === "string" && line.length > 2 && line.length === value[0].length;
  if (value.length > 1 && value.every(isLine)) return html("pre", { class: "text" }, value.join("\n"));
  if (!rowsOf(value)) return html("ol", null, ...value.map((item) => html("li", null, plain(item))));
  const cells = (row) => row.map((cell) => html("td", null, String(cell ?? "")));
  return html("table", null, ...value.map((row) => html("tr", null, cells(row))));
}

function labelled(parts) {
  const item = ([name, value]) => [html("dt", null, name), html("dd", null, plain(value))];
  return html("dl", null, parts.map(item));
}

/** Shows a state's grid first, then its other parts, and last those that are folded away. */
function plainState(state, grid) {
  const parts = partsOf(state).filter(([name]) => !grid?.shownParts.includes(name));
  if (parts[0]?.[0] === "" && parts.length === 1) return plain(parts[0][1]);
  const shown = parts.filter(([name]) => !FOLDED.includes(name));
  if (!grid && !shown.length) return labelled(parts);
  const folded = parts.filter((part) => !shown.includes(part));
  const details = html(
    "details",
    { open: foldedOpen, ontoggle: () => (foldedOpen = details.open) },
    html("summary", { class: "quiet small", "data-key": "folded" }, folded.map(([name]) => name).join(", ")),
    labelled(folded),
  );
  return [grid?.draw(), shown.length > 0 && labelled(shown), folded.length > 0 && details];
}

/** A browser runs no script in an image and lets it load nothing, whatever the game has put in its SVG. */
function picture(svg, state) {
  const named = /<svg[^>]*\sxmlns\s*=/.test(svg) ? svg : svg.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"');
  const src = `data:image/svg+xml,${encodeURIComponent(named.toWellFormed?.() ?? named)}`;
  // With its shape known before it has loaded, nothing below it jumps from move to move.
  const [, , width, height] = /viewBox\s*=\s*["']\s*([^"']*)/.exec(svg)?.[1].split(/[\s,]+/).map(Number) ?? [];
  const shape = width > 0 && height > 0 && `auto ${width} / ${height}`;
  return html("img", { src, alt: JSON.stringify(state).slice(0, 1000), "--shape": shape });
}

/** Returns the different boards of a scene, each with the seats that see it. */
function boardsOf(scene) {
  const { views, names, seat } = scene;
  const boards = new Map();
  views.forEach(({ custom }, index) => {
    const key = custom.picture ?? JSON.stringify(custom.state);
    const before = index === 0 ? scene.before?.custom.state : null;
    const grid = custom.picture ? null : Grid.find(custom.state, before, scene);
    if (!boards.has(key)) boards.set(key, { ...custom, grid, seats: [] });
    boards.get(key).seats.push(index);
  });
  const [first] = boards.values();
  if (views.length === 1) first.seats = seat === null || first.grid?.pieces.length ? [...names.keys()] : [seat];
  return [...boards.values()];
}

function heading({ seats, grid }, { names }) {
  const player = (seat) => {
    const piece = grid?.pieces[seat];
    const plays = piece && html("span", { class: "quiet" }, names[seat] === "You" ? "are " : "is ", piece);
    return html("span", { class: "row" }, seatName(seat, names[seat]), " ", plays);
  };
  return html("h3", null, seats.map(player));
}

/** Makes a button of each legal move. They stand above the board, where a growing view cannot move them. */
function offers({ offer, better }) {
  const moves = offer?.moves.slice(0, MOST_BUTTONS) ?? [];
  const more = offer?.moves.length > MOST_BUTTONS && html("span", { class: "quiet" }, "The list has the rest.");
  const choose = ({ move, words }, index) =>
    button(words, () => offer.play(index), { class: move === better && "better", "data-key": `move-${index}` });
  return html("div", { class: "offers" }, moves.map(choose), more);
}

// The games whose last offer was a choice of column. They need no room for buttons between turns.
const playedByColumn = new Set();

export function draw(scene) {
  const boards = boardsOf(scene);
  if (scene.offer) playedByColumn[boards[0].grid?.movesAreColumns ? "add" : "delete"](scene.game);
  const section = (board) =>
    html(
      "section",
      null,
      heading(board, scene),
      board.picture ? picture(board.picture, board.state) : plainState(board.state, board.grid),
    );
  return html(
    "div",
    { class: "custom" },
    "offer" in scene && !playedByColumn.has(scene.game) && offers(scene),
    html("div", { class: "views" }, boards.map(section)),
  );
}
