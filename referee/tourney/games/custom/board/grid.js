// Finds the grid in a custom game's view, and draws it with its column numbers, pieces and last move.

import { button, html, seatClass } from "scripts/dom.js";

const EMPTY = [".", "", " ", null];

// What has been found out about each game. It outlives a drawing, since one position may not show it.
const findings = new Map();

export const isScalar = (value) => value === null || typeof value !== "object";
const isEmpty = (cell) => EMPTY.includes(cell);

/** Returns a value's rows of cells if it is a grid: lists of one length, or lines of dots and two letters. */
export function rowsOf(value) {
  const lines = typeof value === "string" ? value.trimEnd().split("\n") : value;
  if (!Array.isArray(lines) || lines.length < 2) return null;
  const isLetters = lines.every((line) => typeof line === "string" && /^[.a-z]{3,}$/i.test(line));
  const rows = isLetters && new Set(`.${lines.join("")}`).size <= 3 ? lines.map((line) => [...line]) : lines;
  const fits = (row) => Array.isArray(row) && row.length > 0 && row.length === rows[0].length && row.every(isScalar);
  return rows.every(fits) ? rows : null;
}

/** Returns the parts of a view's state as [name, value] pairs. A state that is no object is one part. */
export function partsOf(state) {
  return isScalar(state) || Array.isArray(state) ? [["", state]] : Object.entries(state);
}

/** Says whether a value lists one letter for each seat, such as ["X", "O"]. */
function isPieceList(value, seats) {
  const isLetter = (piece) => typeof piece === "string" && [...piece].length === 1 && !isEmpty(piece);
  return Array.isArray(value) && value.length === seats && new Set(value).size === seats && value.every(isLetter);
}

const numberOf = (move) => move?.action ?? move;

/** The one grid of a view, with what its scene tells about it. */
export class Grid {
  /** Returns the grid of a state that has exactly one, or else null. `before` is the state a frame earlier. */
  static find(state, before, scene) {
    const grids = partsOf(state).filter(([, value]) => rowsOf(value));
    return grids.length === 1 ? new Grid(state, grids[0], before, scene) : null;
  }

  constructor(state, [name, value], before, scene) {
    this.scene = scene;
    this.rows = rowsOf(value);
    this.rowsBefore = before && rowsOf(Object.fromEntries(partsOf(before))[name]);
    if (!findings.has(scene.game)) findings.set(scene.game, { pieces: [], firstColumn: 0 });
    this.found = findings.get(scene.game);
    const [listName, list] = partsOf(state).find(([, part]) => isPieceList(part, scene.names.length)) ?? [];
    const isOnGrid = list && this.rows.flat().every((cell) => isEmpty(cell) || list.includes(cell));
    if (isOnGrid) this.found.pieces = list;
    else this.#learnPiece();
    this.shownParts = isOnGrid ? [name, listName] : [name];
    this.movesAreColumns = this.#findColumns();
  }

  /** The letter of each seat's pieces, as far as they are known. */
  get pieces() {
    return this.found.pieces;
  }

  #isFresh(row, column) {
    const was = this.rowsBefore?.[row]?.[column];
    return was !== undefined && was !== this.rows[row][column];
  }

  /** Takes a seat's letter from a move that put one piece on the grid, if the grid has a letter for each seat. */
  #learnPiece() {
    const { events, names } = this.scene;
    const fresh = this.rows.flatMap((cells, row) => cells.filter((_, column) => this.#isFresh(row, column)));
    const letters = [...new Set(this.rows.flat().filter((cell) => !isEmpty(cell)))];
    const seat = events.length === 1 ? events[0].seat : null;
    if (seat === null || fresh.length !== 1 || !isPieceList(fresh, 1) || letters.length > names.length) return;
    this.found.pieces[seat] = fresh[0];
    if (names.length === 2) this.found.pieces[1 - seat] = letters.find((letter) => letter !== fresh[0]);
  }

  /** Says whether the legal moves are the numbers of the columns that have room at the top. */
  #findColumns() {
    const open = [...this.rows[0].keys()].filter((column) => isEmpty(this.rows[0][column]));
    const numbers = JSON.stringify(this.scene.moves.map(numberOf));
    const first = [0, 1].find((start) => numbers === JSON.stringify(open.map((column) => column + start)));
    if (!open.length || first === undefined) return false;
    this.found.firstColumn = first;
    return true;
  }

  /** Returns the function that plays in a column, and the move's words, if the person may play there. */
  #offerIn(number) {
    const { offer, moves } = this.scene;
    const index = offer && this.movesAreColumns ? moves.map(numberOf).indexOf(number) : -1;
    return index < 0 ? {} : { play: () => offer.play(index), words: offer.moves[index].words };
  }

  #head(number) {
    const { preview, better } = this.scene;
    const { play, words } = this.#offerIn(number);
    const is = (move) => this.movesAreColumns && numberOf(move) === number;
    const marks = ["column", is(preview) && "previewed", is(better) && "better"];
    const attributes = { class: marks, "aria-label": words, title: words, "data-key": `column-${number}` };
    const label = play ? button(number, play, attributes) : html("span", { class: marks }, number);
    return html("th", { scope: "col" }, label);
  }

  #cell(cell, row, column) {
    const seat = this.pieces.indexOf(cell);
    const { play } = this.#offerIn(column + this.found.firstColumn);
    const kind = isEmpty(cell) ? "blank" : seat >= 0 && `disc ${seatClass(seat)}`;
    // Like a button, a cell ignores the second click of a double click.
    const onclick = play && ((event) => event.detail < 2 && play());
    const face = html("span", { class: [kind, this.#isFresh(row, column) && "fresh"] }, String(cell ?? ""));
    return html("td", { class: play && "playable", onclick }, face);
  }

  draw() {
    const heads = this.rows[0].map((_, column) => this.#head(column + this.found.firstColumn));
    const line = (cells, row) => cells.map((cell, column) => this.#cell(cell, row, column));
    return html(
      "table",
      { class: "grid", "--columns": heads.length, "--rows": this.rows.length },
      html("thead", null, html("tr", null, heads)),
      html(
        "tbody",
        null,
        this.rows.map((cells, row) => html("tr", null, line(cells, row))),
      ),
    );
  }
}
