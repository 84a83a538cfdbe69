// Turns a person's clicks into one of the offered moves. What is picked is a list of places in the hand.

import { colourName, cube, trophy } from "boards/balloon_cup/pieces.js";
import { button, html } from "scripts/dom.js";
import { capitalised, counted } from "scripts/words.js";

export const sameCard = (one, other) => one?.colour === other.colour && one?.value === other.value;

const spelled = (cards) =>
  cards
    .map(({ colour, value }) => `${colour} ${value}`)
    .sort()
    .join();

function indexOf(offer, fits) {
  return offer.moves.findIndex(({ move }) => fits(move));
}

function exchangeOf(offer, hand, places) {
  const wanted = spelled(places.map((place) => hand[place]));
  return indexOf(offer, ({ exchange }) => exchange && spelled(exchange.cards) === wanted);
}

/** Returns what a click on a card of the hand does, if anything. */
export function onCardClick(offer, hand, place) {
  const { picked, pick } = offer;
  if (picked.includes(place)) return () => pick(picked.filter((other) => other !== place));
  if (indexOf(offer, (move) => sameCard(move.place?.card, hand[place])) >= 0) return () => pick([place]);
  return exchangeOf(offer, hand, [...picked, place]) >= 0 && (() => pick([...picked, place]));
}

/** Returns what a click on one side of a tile does, if anything. */
export function onSideClick(offer, hand, tile, side) {
  const card = hand[offer.picked[0]];
  const fits = ({ place }) => sameCard(place?.card, card) && place.tile === tile && place.side === side;
  const index = card ? indexOf(offer, fits) : -1;
  return index >= 0 && (() => offer.play(index));
}

function picture({ trade, claim }) {
  const triple = (colour) => [cube(colour), cube(colour), cube(colour)];
  if (trade) return [triple(trade.give), "→", cube(trade.take)];
  return [claim.triples.map(triple), "→", trophy(claim.trophy)];
}

function hint(offer, hand) {
  const offers = (action) => indexOf(offer, (move) => move[action]) >= 0;
  if (offers("exchange")) return "No card fits. Click those that you want to exchange.";
  if (!offers("place")) return `You may ${offers("claim") ? "claim a trophy" : "trade"}.`;
  const card = hand[offer.picked[0]];
  return card ? `Click the side on which ${colourName(card.colour)} ${card.value} goes.` : "Click a card.";
}

/** Says what to do next, with buttons for the moves that place no card. */
export function actions(offer, hand) {
  if (!offer) return html("div", { class: "actions" });
  const exchange = exchangeOf(offer, hand, offer.picked);
  const exchangeLabel = offer.picked.length
    ? `Exchange ${counted(offer.picked.length, "card")}`
    : "Keep all cards";
  const act = ({ move, words }, index) => {
    const play = () => offer.play(index);
    if (move.decline) return button("Pass", play);
    const label = capitalised(words);
    return (move.trade || move.claim) && button(picture(move), play, { title: label, "aria-label": label });
  };
  return html(
    "div",
    { class: "actions" },
    hint(offer, hand),
    exchange >= 0 && button(exchangeLabel, () => offer.play(exchange), { class: "primary" }),
    offer.moves.map(act),
  );
}
