// The board of any custom game: the game's own picture, or else a plain one made from the view.

import { button, html, seatName } from "scripts/dom.js";

const MOST_BUTTONS = 60;

const isScalar = (value) => value === null || typeof value !== "object";
const textOf = (value) => (value === null ? "" : String(value));

/** Says whether a list holds the rows of a board: lists of single values, or texts, all of one length. */
function isGrid(rows) {
  const isRow = (row) => (Array.isArray(row) ? row.every(isScalar) : typeof row === "string" && row.length > 2);
  const alike = (row) => isRow(row) && typeof row === typeof rows[0] && row.length === rows[0].length;
  return rows.length > 1 && rows.every(alike) && rows[0].length > 0;
}

function plain(value) {
  if (typeof value === "string") return html(value.includes("\n") ? "pre" : "span", { class: "text" }, value);
  if (isScalar(value)) return html("span", null, value === null ? "none" : String(value));
  if (!Array.isArray(value)) {
    const entries = Object.entries(value).map(([key, part]) => [html("dt", null, key), html("dd", null, plain(part))]);
    return html("dl", null, entries);
  }
  if (!value.length) return html("span", { class: "quiet" }, "none");
  if (!isGrid(value)) return html("ol", null, ...value.map((item) => html("li", null, plain(item))));
  if (typeof value[0] === "string") return html("pre", { class: "text" }, value.join("\n"));
  const cells = (row) => row.map((cell) => html("td", null, textOf(cell)));
  return html("table", null, ...value.map((row) => html("tr", null, cells(row))));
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

export function draw({ views, names, offer }) {
  // Seats that see the same share one board.
  const boards = new Map();
  views.forEach(({ custom }, seat) => {
    const key = custom.picture ?? JSON.stringify(custom.state);
    if (!boards.has(key)) boards.set(key, { ...custom, seats: [] });
    boards.get(key).seats.push(seat);
  });
  const heading = (seats) => html("h3", null, ...seats.map((seat) => seatName(seat, names[seat])));
  const sections = [...boards.values()].map((board) =>
    html(
      "section",
      null,
      heading(views.length > 1 ? board.seats : [...names.keys()]),
      board.picture ? picture(board.picture, board.state) : plain(board.state),
    ),
  );
  const moves = offer?.moves.slice(0, MOST_BUTTONS) ?? [];
  const more = offer?.moves.length > MOST_BUTTONS && html("span", { class: "quiet" }, "The list has the rest.");
  const choose = ({ words }, index) => button(words, () => offer.play(index), { "data-key": `move-${index}` });
  return html(
    "div",
    { class: "custom" },
    html("div", { class: "views" }, sections),
    offer && html("div", { class: "offers" }, moves.map(choose), more),
  );
}
