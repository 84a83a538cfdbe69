// How the bot plays. Each game's function returns an index into the view's legalMoves.

import {
  type BalloonCupMove,
  BalloonCupTerrain,
  type BalloonCupView,
} from "../gen/tourney/v1/balloon_cup.js";
import {
  PickominoAction,
  PickominoFace,
  type PickominoMove,
  type PickominoView,
} from "../gen/tourney/v1/pickomino.js";
import type { CustomView, Match } from "./connection.js";

/** How many matches to play at once. Set it to 1 if the bot thinks by the clock. */
export const MAX_MATCHES = 256;

/**
 * Lets tuning give each match its own params, with no restart. Set it to false if the bot keeps
 * anything that depends on them from one match to the next.
 */
export const ACCEPTS_PARAMS = true;

/** Balloon Cup and Piñata. */
export function playBalloonCup(view: BalloonCupView, match: Match): number {
  const values = view.legalMoves.map((move) => balloonCupValue(view, move));
  return best(values, match);
}

export function playPickomino(view: PickominoView, match: Match): number {
  const values = view.legalMoves.map((move) => pickominoValue(view, move));
  return best(values, match);
}

/**
 * Any other game, at random. `view.state` is what this seat may know, and the game's options are
 * JSON in `match.start.rules`.
 */
export function playCustom(view: CustomView, match: Match): number {
  return Math.floor(match.random() * view.legalMoves.length);
}

/** High cards go on our mountains and their plains, low cards on our plains and their mountains. */
function balloonCupValue(view: BalloonCupView, move: BalloonCupMove): number {
  switch (move.action?.$case) {
    case "place": {
      const place = move.action.value;
      const mountain = view.tiles[place.tile - 1].terrain === BalloonCupTerrain.MOUNTAIN;
      const ours = place.side === view.seat;
      const height = (place.card?.value ?? 0) - 7;
      return mountain === ours ? height : -height;
    }
    case "exchange":
      return move.action.value.cards.length;
    case "trade":
    case "claim":
      return 100;
    default:
      return 0;
  }
}

/** Take a tile as soon as there is one. Until then, keep dice that beat a three, and like worms. */
function pickominoValue(view: PickominoView, move: PickominoMove): number {
  switch (move.action) {
    case PickominoAction.TAKE:
      return 100 + move.tile;
    case PickominoAction.ROLL: {
      const gain = move.total - view.total - 3 * move.dice;
      return move.face === PickominoFace.WORM ? gain + 4 : gain;
    }
    default:
      return -100;
  }
}

/** The index of the first move with the highest value. */
function best(values: number[], match: Match): number {
  const noise = match.number("noise", 0);
  const noisy = values.map((value) => value + noise * match.random());
  const highest = Math.max(...noisy);
  match.note(`value ${highest.toFixed(1)}`);
  match.metric("value", highest);
  return noisy.indexOf(highest);
}
