// The table of Pickomino: the grill, the dice and the stacks.

import { die, gap, tile, turnedTile, wormIcon } from "boards/pickomino/pieces.js";
import { button, html, repeat, seatName } from "scripts/dom.js";
import { counted } from "scripts/words.js";

const LOWEST_TILE = 21;
const TILES = 16;

/** Returns the offered moves that keep the picked face, each with its index. */
function movesForPick(offer) {
  const moves = offer?.moves.map(({ move }, index) => ({ ...move, index })) ?? [];
  return moves.filter((move) => move.face === offer.picked[0]);
}

function tileOnTable(number, { events, preview, better, offer }) {
  const taking = movesForPick(offer).find((move) => move.tile === number);
  const moved = events.some(({ took, failed }) => took?.tile === number || failed?.returned === number);
  return tile(number, {
    class: [
      moved && "fresh",
      preview?.tile === number && "previewed",
      better?.tile === number && "better",
      taking && "target",
    ],
    onclick: taking && (() => offer.play(taking.index)),
  });
}

function grill(view, scene) {
  const justTurned = scene.events.find((event) => event.failed)?.failed.turned;
  const place = (number) => {
    if (view.grill.includes(number)) return tileOnTable(number, scene);
    if (view.turned.includes(number)) return turnedTile(number, number === justTurned);
    return gap(`tile ${number} is taken`, number);
  };
  const places = repeat(TILES, (index) => place(LOWEST_TILE + index));
  const label = html("span", { class: "legend" }, "Grill");
  return html("div", { class: "grill", role: "group", "aria-label": "Grill" }, label, places);
}

/** Returns the dice to show. Once a turn is over the view has none, so they come from its last events. */
function diceOf(view, { before, events }) {
  const end = events.find((event) => event.took || event.failed);
  if (!end) return { seat: view.active_seat, roll: view.roll, kept: view.kept, total: view.total };
  const moved = events.find((event) => event.moved)?.moved;
  return {
    seat: end.seat,
    roll: events.find((event) => event.rolled)?.rolled.dice ?? [],
    kept: [...before.kept, ...repeat(moved?.dice ?? 0, () => moved.face)],
    total: moved?.total ?? before.total,
    end,
  };
}

function rolledDie(face, index, dice, { preview, better, offer }) {
  const legal = offer?.moves.some(({ move }) => move.face === face);
  const picked = offer?.picked[0] === face;
  return die(face, {
    class: [
      dice.kept.includes(face) && "spent",
      picked && "picked",
      preview?.face === face && "previewed",
      better?.face === face && "better",
    ],
    onclick: legal && (() => offer.pick(picked ? [] : [face])),
    "aria-pressed": legal && String(picked),
    "data-key": `die-${index}`,
  });
}

function tray(view, scene) {
  const dice = diceOf(view, scene);
  const { took } = dice.end ?? {};
  const ending = took ? `${"from_seat" in took ? "stole" : "took"} ${took.tile}` : "failed";
  const row = (label, pieces) =>
    html(
      "div",
      { class: "dice", role: "group", "aria-label": label },
      html("span", { class: "legend" }, label),
      html("div", null, pieces),
    );
  return html(
    "div",
    { class: "tray" },
    html(
      "div",
      { class: "row thrower" },
      seatName(dice.seat, scene.names[dice.seat]),
      dice.end && html("strong", { class: ["banner", !took && "bad"] }, ending),
    ),
    row(
      "Rolled",
      dice.roll.map((face, index) => rolledDie(face, index, dice, scene)),
    ),
    row(
      "Kept",
      dice.kept.map((face) => die(face)),
    ),
    html("div", { class: "sum" }, html("span", { class: "legend" }, "Sum"), html("strong", null, dice.total)),
  );
}

function actions(offer) {
  const moves = movesForPick(offer);
  if (!moves.length)
    return html("div", { class: "actions" }, offer && "Pick the dice that you want to keep.");
  const label = ({ action, tile: number, steals }) => {
    if (action === "PICKOMINO_ACTION_ROLL") return "Roll again";
    return number ? `${steals ? "Steal" : "Take"} ${number}` : "Stop and fail";
  };
  const act = (move) =>
    button(label(move), () => offer.play(move.index), {
      class: move.action !== "PICKOMINO_ACTION_FAIL" && "primary",
      "data-next": true,
    });
  return html("div", { class: "actions" }, `That makes ${moves[0].total}.`, moves.map(act));
}

function player({ stack, worms }, seat, active, scene) {
  const buried = stack
    .slice(0, -1)
    .reverse()
    .map((number) => tile(number));
  return html(
    "div",
    { class: ["player", `seat-${seat}`, active && "active"], "aria-current": active && "true" },
    seatName(seat, scene.names[seat]),
    stack.length ? tileOnTable(stack.at(-1), scene) : gap("no tile"),
    html("span", { class: "score" }, wormIcon(), counted(worms, "worm")),
    html("div", { class: "buried" }, buried),
  );
}

export function tieBreak(view, seats) {
  const highest = seats.map((seat) => Math.max(0, ...view.players[seat].stack));
  return `the highest tile decides: ${highest.join(" against ")}`;
}

export function draw(scene) {
  const [view] = scene.views;
  const active = scene.over ? null : diceOf(view, scene).seat;
  return html(
    "div",
    { class: "board pickomino" },
    grill(view, scene),
    tray(view, scene),
    "offer" in scene && actions(scene.offer),
    html(
      "div",
      { class: "players" },
      view.players.map((each, seat) => player(each, seat, seat === active, scene)),
    ),
  );
}
