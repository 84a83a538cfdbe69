// Where the data comes from: a report holds it, and a served page asks its server.

import { fill, pause } from "scripts/dom.js";
import { unpack } from "scripts/unpack.js";

export const setup = JSON.parse(document.getElementById("setup").textContent);

/** Names this page in the browser's storage. */
export const pageKey = location.pathname + location.search;

const RETRY_MS = 1000;
// Each server has a secret address of its own, so another server on this port knows none of this page's.
const OTHER_SERVER = 404;
// A tunnel or a proxy answers these while the server is out of its reach.
const UNREACHABLE = [502, 503, 504];
const NO_ANSWER = setup.playing
  ? "tourney does not answer. This page keeps trying, and your match is safe while tourney runs."
  : "tourney does not answer. This page keeps trying. If you start tourney again, open its new address.";

/** Shows a message over the page, or with none, takes it away. */
export function showTrouble(message) {
  const banner = document.getElementById("trouble");
  banner.hidden = !message;
  // A screen reader would read it out at every try.
  if (banner.firstChild?.data !== message) fill(banner, message);
}

/** Returns the server's answer, or says why there is none and returns null. */
async function attempt(path, query, options) {
  try {
    const response = await fetch(`data/${path}?${new URLSearchParams(query)}`, options);
    const text = await response.text();
    if (response.status === OTHER_SERVER) {
      showTrouble("This page's server has stopped. Open the address that tourney printed last.");
    } else if (UNREACHABLE.includes(response.status)) {
      showTrouble(NO_ANSWER);
    } else {
      showTrouble();
      return { ok: response.ok, text };
    }
  } catch {
    options?.signal?.throwIfAborted();
    showTrouble(NO_ANSWER);
  }
  return null;
}

/** Asks the page's own server until it answers, and throws if it refuses. `options` are those of `fetch`. */
export async function ask(path, query, options) {
  for (;;) {
    const answer = await attempt(path, query, options);
    if (answer?.ok) return JSON.parse(answer.text);
    if (answer) throw new Error(answer.text);
    // The request itself may be one that the server holds back, which would leave the message on show.
    do await pause(RETRY_MS);
    while (!(await attempt("ping", {}, { signal: options?.signal })));
  }
}

function fits(row, { name, bot, only }) {
  const seat = row.bots.indexOf(bot);
  if ((name && row.name !== name) || (bot && seat < 0)) return false;
  if (only === "lost") return row.ranks[seat] > 1;
  if (only === "faults") return row.faults.some((fault) => !bot || fault.seat === seat);
  if (only === "replays") return row.id in setup.replays;
  return true;
}

const embedded = {
  async matches({ from, ...filter }) {
    const rows = setup.matches.filter((row) => row.id >= from && fits(row, filter));
    return { rows: rows.slice(0, setup.page_size), next: rows[setup.page_size]?.id ?? null };
  },

  hasReplay: (id) => Object.hasOwn(setup.replays, id),

  async replay(id) {
    if (this.hasReplay(id)) {
      // A site keeps its packed replays, so only the list knows of a later ruling.
      const row = setup.matches.find((each) => each.id === Number(id));
      return { ...(await unpack(setup.replays[id])), not_counted: row?.not_counted };
    }
    // An entrant does not have the run's folder.
    const advice = setup.for_entrants ? "" : ' "tourney view" shows every match of a run.';
    throw new Error(`This report holds no replay of match ${id}.${advice}`);
  },

  async changes(version, since) {
    const changes = Object.hasOwn(setup.changes ?? {}, version) && (await unpack(setup.changes[version]));
    if (changes && (!since || since === changes.old)) return changes;
    throw new Error(`This report does not hold these changes of ${version}. "tourney view" compares any two versions.`);
  },
};

const served = {
  matches: (filter, signal) => ask("matches", filter, { signal }),
  hasReplay: () => true,
  replay: (id, signal) => ask("replay", { id }, { signal }),
  changes: (version, since, signal) => ask("changes", { version, since }, { signal }),
};

export const source = setup.served ? served : embedded;

/**
 * Loads the module that draws a game. A game's folder board/ has board.js, board.css and rules.html.
 *
 * board.js exports `draw(scene)`, which returns an element. Views, events and moves are protobuf's JSON. A scene has:
 * - `game`, `names`: the game's name, and the bots' names by seat.
 * - `seat`, `person`: the seat whose view is shown, and the seat of a person who plays. Each may be null.
 * - `views`: one view, or one for each seat if a game with secrets is shown whole.
 * - `before`, `events`: the previous frame's view, and what has happened since.
 * - `moves`: the legal moves, if the viewer may know them.
 * - `preview`, `better`: the move to mark, and a better move to mark with the class `better`.
 * - `offer`: on the person's turn, `moves`, `play(index)`, and `picked` with `pick(list)` for a move half made.
 *   After a `pick`, the focus goes to the first element with `data-next`.
 * - `over`: whether the match has ended.
 *
 * It may also export `tieBreak(view, seats)`, which says what decided between equal scores.
 */
export function loadBoard(field) {
  return import(`boards/${field}/board.js`);
}
