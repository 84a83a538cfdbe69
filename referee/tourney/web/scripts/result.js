// Says how a match ended, and why.

import { html, seatName } from "scripts/dom.js";
import { counted, listed, place } from "scripts/words.js";

/** Returns the names by seat, with "You" for a person who played. */
export function namesOf({ bots, person }) {
  return bots.map((name, seat) => (seat === person ? "You" : name));
}

/** Names some seats at the start of a sentence, the person first. */
function named({ bots, person }, seats) {
  const others = seats.filter((seat) => seat !== person).map((seat) => bots[seat]);
  return listed(seats.includes(person) ? ["You", ...others] : others);
}

/** Returns a phrase such as "greedy wins by forfeit". */
export function outcome(match) {
  const { ranks, ending, person } = match;
  const winners = [...ranks.keys()].filter((seat) => ranks[seat] === 1);
  const how = { forfeit: " by forfeit", stalled: " in a stalled match" }[ending] ?? "";
  if (winners.length === ranks.length) return `A draw${how}`;
  const verb = winners.length > 1 ? "share the win" : winners[0] === person ? "win" : "wins";
  return `${named(match, winners)} ${verb}${how}`;
}

/** Returns a tag for a match that the tables leave out. */
export function notCounted({ not_counted: reason }) {
  return reason && html("span", { class: "tag quiet" }, `not counted: ${reason}`);
}

function tieBreaks(match, board, view) {
  const { ranks, scores, unit, faults, person } = match;
  const sound = [...ranks.keys()].filter((seat) => !faults.some((fault) => fault.seat === seat));
  sound.sort((one, other) => (other === person) - (one === person));
  return [...new Set(sound.map((seat) => scores[seat]))].flatMap((score) => {
    const level = sound.filter((seat) => scores[seat] === score);
    if (level.every((seat) => ranks[seat] === ranks[level[0]])) return [];
    const rule = board.tieBreak?.(view, level) ?? "the game’s tie-break decides";
    return `${named(match, level)} are level at ${counted(score, ...unit)}, so ${rule}.`;
  });
}

/** Returns a sentence for all that the scores alone do not explain. `view` is of the last position. */
export function reasons(match, board, view) {
  const faults = match.faults.map(
    ({ words, after_moves: moves }) =>
      `${words} ${moves ? `after ${counted(moves, "move")}` : "before the first move"}.`,
  );
  return [
    ...faults,
    faults.length > 0 && "A bot that faults ranks below the others, whatever the score.",
    match.ending === "stalled" && "The match had stalled, so it was scored as it stood.",
    ...tieBreaks(match, board, view),
  ].filter(Boolean);
}

/** Returns the places and scores, and the reasons for them. */
export function standings(match, board, view) {
  const { ranks, scores, unit } = match;
  const names = namesOf(match);
  const bestFirst = [...ranks.keys()].sort((one, other) => ranks[one] - ranks[other]);
  const line = (seat) =>
    html(
      "li",
      null,
      html("span", { class: "place" }, place(ranks[seat])),
      seatName(seat, names[seat]),
      html("span", { class: "number" }, counted(scores[seat], ...unit)),
    );
  const why = reasons(match, board, view).join(" ");
  return [html("ol", { class: "standings" }, bestFirst.map(line)), why && html("p", { class: "reasons" }, why)];
}
