// What stands beside the board of a replay: the move about to be made, the faults and the costliest moves.

import { button, html, panel, seatName } from "scripts/dom.js";
import { metricList } from "scripts/metrics.js";
import { namesOf } from "scripts/result.js";
import { capitalised, change, counted, duration, percent } from "scripts/words.js";

const COSTLIEST = 5;
// A smaller cost would be shown as nothing.
const LEAST_COST = 0.0005;

/** Returns the index of the best legal move, if it looks better than the one that was played. */
export function betterChoice({ values, best, cost }) {
  return values && cost >= LEAST_COST ? best : null;
}

/** Sets the played move beside the better one, if there is one. It stands under the board. */
export function comparison(replay, decision) {
  const line = (label, index, mark) =>
    html(
      "p",
      null,
      html("b", null, html("i", { class: mark }), ` ${label}`),
      html("span", null, capitalised(replay.options[decision.options[index]].words)),
      html("span", { class: "number" }, percent(decision.values[index], 1)),
    );
  const better = betterChoice(decision);
  return better !== null && [line("Played", decision.chosen, "previewed"), line("Better", better, "better")];
}

function option(replay, decision, index, { onPoint, onPress }) {
  const { words, move } = replay.options[decision.options[index]];
  const value = decision.values?.[index];
  const [show, restore] = [() => onPoint(move), () => onPoint(null)];
  const chosen = index === decision.chosen;
  const label = [
    html("span", null, capitalised(words), " ", chosen && html("span", { class: "tag" }, "played")),
    decision.values && html("span", { class: "number" }, percent(value, 1)),
  ];
  const listeners = { onpointerenter: show, onfocus: show, onpointerleave: restore, onblur: restore };
  return html(
    "li",
    { class: chosen && "chosen", "--share": value ?? Number(chosen) },
    button(label, () => onPress(move), { ...listeners, "data-key": `option-${decision.number}-${index}` }),
  );
}

function aboutMove(decision, person, judged) {
  const { seat, cost, options, by_stand_in: byStandIn, in_start: inStart, thinking_us: time } = decision;
  if (inStart) return ["This move is part of the start."];
  const thought = byStandIn ? "A stand-in moves, after the bot’s fault." : `Thought for ${duration(time)}.`;
  const verdict = cost < LEAST_COST ? "No move looks better." : `It costs ${percent(cost, 1)} of the chance to win.`;
  return [seat !== person && thought, " ", judged && options.length > 1 && verdict];
}

/**
 * `shows` says whether the mover's `choice`, its `note` and metrics, and the `values` of its moves may be shown.
 * `onPoint` gets the move that is pointed at, or null; `onPress` gets one that is pressed.
 */
export function decisionPanel(replay, decision, shows, listeners) {
  const { seat, number, note, options, chosen, best } = decision;
  const values = shows.values && decision.values;
  const order = [...options.keys()];
  if (values) order.sort((one, other) => values[other] - values[one] || (other === best) - (one === best));
  const choice = () => [
    html("p", { class: "played" }, capitalised(replay.options[options[chosen]].words)),
    html("p", { class: "quiet small" }, aboutMove(decision, replay.person, Boolean(values))),
    shows.note && note && html("blockquote", { class: "note" }, note),
    shows.note && decision.metrics && metricList(decision.metrics),
    html(
      "h3",
      null,
      html("span", null, counted(options.length, "legal move")),
      values && html("span", null, replay.has_secrets ? "Chance to win, on what it knew" : "Chance to win"),
    ),
    html(
      "ol",
      { class: ["options", values && "ranked"] },
      order.map((index) => option(replay, { ...decision, values: values || undefined }, index, listeners)),
    ),
  ];
  const element = panel(
    [`Move ${number}`, seatName(seat, namesOf(replay)[seat])],
    shows.choice ? choice() : html("p", { class: "quiet" }, "Its moves and its note are hidden from this seat."),
  );
  element.classList.add("decision");
  return element;
}

/** A seat sees the detail only of its own fault. `onChoose` gets a fault to go to. */
export function faultPanel({ faults, bots }, seenFrom, onChoose) {
  const line = (fault) => [
    html(
      "p",
      { class: "row" },
      seatName(fault.seat, bots[fault.seat]),
      html("span", { class: "tag bad" }, fault.kind.replace("_", " ")),
      button(`After ${counted(fault.after_moves, "move")}`, () => onChoose(fault), { class: "small" }),
    ),
    seenFrom === null || seenFrom === fault.seat
      ? fault.detail && html("pre", { tabindex: 0 }, fault.detail)
      : html("p", { class: "quiet small" }, "Its detail is hidden from this seat."),
  ];
  return faults.length > 0 && panel("Faults", faults.map(line));
}

/** Returns the frames of a seat's costliest moves, worst first. */
export function costliest(frames, seat) {
  const costs = frames.map(({ decision }) => (decision?.seat === seat && !decision.by_stand_in ? decision.cost : 0));
  const costly = [...frames.keys()].filter((index) => costs[index] >= LEAST_COST);
  return costly.sort((one, other) => costs[other] - costs[one]).slice(0, COSTLIEST);
}

/** Lists the costliest moves. With `onRetry`, which gets a frame too, each has a button to try it again. */
export function costlyMoves(title, frames, marks, onChoose, onRetry) {
  const jump = (index, order) => {
    const { number, cost } = frames[index].decision;
    const label = [
      html("span", { class: "mark" }, order + 1),
      `Move ${number}`,
      html("span", { class: "quiet" }, change(-cost, 1)),
    ];
    const choose = button(label, () => onChoose(index));
    return onRetry ? html("p", { class: "row" }, choose, button("Try this move again", () => onRetry(index))) : choose;
  };
  const none = html("span", { class: "quiet" }, "None: no other move ever looked better.");
  return html("div", { class: "row costly" }, html("h3", null, title), marks.length ? marks.map(jump) : none);
}
