// What stands beside the board of a replay: the move about to be made, the costliest moves, and the result.

import { button, html, panel, seatName } from "scripts/dom.js";
import { cost } from "scripts/frames.js";
import { capitalised, counted, duration, outcome, percent, place, points } from "scripts/words.js";

const COSTLIEST = 5;
// A smaller cost would be shown as nothing.
const LEAST_COST = 0.0005;

function option(replay, decision, index, onPreview) {
  const { words, move } = replay.options[decision.options[index]];
  const value = decision.values[index];
  const show = () => onPreview(move);
  const restore = () => onPreview(null);
  const chosen = index === decision.chosen;
  return html(
    "li",
    {
      class: chosen && "chosen",
      tabindex: 0,
      "--share": value,
      onpointerenter: show,
      onfocus: show,
      onpointerleave: restore,
      onblur: restore,
    },
    html("span", null, capitalised(words), " ", chosen && html("span", { class: "tag" }, "played")),
    html("span", { class: "number" }, percent(value, 1)),
  );
}

/** `secret` leaves out what only the mover knew. `onPreview` gets a move to show on the board, or null. */
export function decisionPanel(replay, decision, secret, onPreview) {
  const { seat, number, note, values, by_stand_in: byStandIn, thinking_us: time } = decision;
  const loss = cost(decision);
  const bestFirst = [...values.keys()].sort((one, other) => values[other] - values[one]);
  const verdict = loss < LEAST_COST ? "No move looks better." : `Cost: ${(100 * loss).toFixed(1)} points.`;
  const thought = byStandIn ? "A stand-in moves, after the bot’s fault." : `Thought for ${duration(time)}.`;
  const element = panel(
    [`Move ${number}`, seatName(seat, replay.bots[seat])],
    html("p", { class: "played" }, capitalised(replay.options[decision.options[decision.chosen]].words)),
    html("p", { class: "quiet small" }, thought, " ", !secret && values.length > 1 && verdict),
    secret
      ? html("p", { class: "quiet" }, "Its note and its other moves are hidden from this seat.")
      : [
          note && html("blockquote", { class: "note" }, note),
          html(
            "h3",
            null,
            html("span", null, counted(values.length, "legal move")),
            html("span", null, "Chance to win"),
          ),
          html(
            "ol",
            { class: "options" },
            bestFirst.map((index) => option(replay, decision, index, onPreview)),
          ),
        ],
  );
  element.classList.add("decision");
  return element;
}

export function standings({ bots, ranks, scores, unit }) {
  const bestFirst = [...bots.keys()].sort((one, other) => ranks[one] - ranks[other]);
  const line = (seat) =>
    html(
      "li",
      null,
      html("span", { class: "place" }, place(ranks[seat])),
      seatName(seat, bots[seat]),
      html("span", { class: "number" }, counted(scores[seat], ...unit)),
    );
  return html("ol", { class: "standings" }, bestFirst.map(line));
}

export function resultPanel(replay) {
  return panel("Result", html("p", { class: "played" }, outcome(replay)), standings(replay));
}

/** `goTo` gets the number of a move. */
export function faultPanel({ faults, bots }, goTo) {
  const line = ({ seat, kind, detail, after_moves: moves }) => [
    html(
      "p",
      { class: "row" },
      seatName(seat, bots[seat]),
      html("span", { class: "tag bad" }, kind.replace("_", " ")),
      button(`After ${counted(moves, "move")}`, () => goTo(moves + 1), { class: "small" }),
    ),
    html("pre", { tabindex: 0 }, detail),
  ];
  return faults.length > 0 && panel("Faults", faults.map(line));
}

/** The frames of a seat's costliest moves, worst first. */
export function costliest(frames, seat) {
  const losses = frames.map(({ decision }) =>
    decision?.seat === seat && !decision.by_stand_in ? cost(decision) : 0,
  );
  const costly = [...frames.keys()].filter((index) => losses[index] >= LEAST_COST);
  return costly.sort((one, other) => losses[other] - losses[one]).slice(0, COSTLIEST);
}

export function costlyMoves(frames, marks, seek) {
  const jump = (index, order) => {
    const { decision } = frames[index];
    const label = [
      html("span", { class: "mark" }, order + 1),
      `Move ${decision.number}`,
      html("span", { class: "quiet" }, points(-cost(decision), 1)),
    ];
    return button(label, () => seek(index));
  };
  const none = html("span", { class: "quiet" }, "none: no other move ever looked better");
  return html(
    "div",
    { class: "row costly" },
    html("h3", null, "Costliest moves"),
    marks.length ? marks.map(jump) : none,
  );
}
