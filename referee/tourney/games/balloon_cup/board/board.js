// The table of Balloon Cup and Piñata: a seat at the top, the four tiles, and a seat at the bottom.

import { actions, onCardClick, onSideClick, sameCard } from "boards/balloon_cup/offers.js";
import { card, cardBack, cube, emptyPlace, landscape, trophy } from "boards/balloon_cup/pieces.js";
import { html, repeat, seatName } from "scripts/dom.js";

/** A tile that was just scored is shown as it lay at that moment, since the view has it cleared already. */
function asScored(tile, { before, events }) {
  const scoring = events.find((event) => event.won_tile?.tile === tile.size);
  if (!scoring) return tile;
  const { place } = events.find((event) => event.moved?.place).moved;
  const full = before.tiles[tile.size - 1];
  const sides = full.sides.map(({ cards }, seat) => ({
    cards: seat === place.side ? [...cards, place.card] : cards,
    total: scoring.won_tile.totals[seat],
  }));
  return { ...full, sides, winner: scoring.seat };
}

function side(tile, seat, scene) {
  const { game, names, events, preview, better, offer, views } = scene;
  const { cards, total } = tile.sides[seat];
  const landsHere = (place) => place?.tile === tile.size && place.side === seat && place.card;
  const justPlaced = events.map((event) => landsHere(event.moved?.place)).find(Boolean);
  const coming = landsHere(preview?.place);
  const drawn = cards.map((each) => card(each, game, { class: [sameCard(justPlaced, each) && "fresh"] }));
  if (coming) drawn.push(card(coming, game, { class: ["previewed", "ghost"] }));
  const onclick = offer && onSideClick(offer, views[0].hand, tile.size, seat);
  const label = `tile ${tile.size}, ${names[seat]}: sum ${total}`;
  return html(
    onclick ? "button" : "div",
    {
      class: ["side", `seat-${seat}`, onclick && "target", landsHere(better?.place) && "better"],
      onclick,
      "data-next": Boolean(onclick),
      role: !onclick && "group",
      "aria-label": label,
    },
    html(
      "span",
      { class: "cards" },
      drawn,
      tile.cubes.length > 0 && repeat(tile.size - drawn.length, emptyPlace),
    ),
    html(
      "span",
      { class: ["total", tile.winner === seat && "banner"] },
      tile.winner === seat && "✓ ",
      cards.length > 0 && total,
    ),
  );
}

function hop(tile, top, bottom, scene) {
  const mountain = tile.terrain === "BALLOON_CUP_TERRAIN_MOUNTAIN";
  const absent = !tile.cubes.length;
  const face = html(
    "div",
    { class: ["face", absent && "absent"], title: `Tile ${tile.size}: ${mountain ? "mountain" : "plain"}` },
    landscape(mountain),
    html("span", { class: "size" }, tile.size),
    html("span", { class: "cubes" }, tile.cubes.map(cube)),
    html("span", { class: "goal" }, absent ? "out" : mountain ? "▲ high" : "▼ low"),
  );
  return html("div", { class: "hop" }, side(tile, top, scene), face, side(tile, bottom, scene));
}

/** Shows each colour once, with how many there are. */
function heap(cubes) {
  const count = (colour) => cubes.filter((each) => each === colour).length;
  return [...new Set(cubes)].map((colour) => html("span", { class: "heap" }, cube(colour), count(colour)));
}

function hand(seat, view, scene) {
  const { game, preview, better, offer, events } = scene;
  const { shown, hand_size: size } = view.players[seat];
  const cards = scene.views.find((each) => each.seat === seat)?.hand;
  if (!cards)
    return [
      shown.map((each) => card(each, game, { class: ["shown"] })),
      repeat(size - shown.length, cardBack),
    ];
  const leaving = (move) => (seat === view.active_seat ? (move?.exchange?.cards ?? [move?.place?.card]) : []);
  const drawn = events.filter((event) => event.seat === seat).map((event) => event.drew_card?.card);
  const among = (some, wanted) => some.some((each) => sameCard(each, wanted));
  return cards.map((each, place) => {
    const onclick = offer && onCardClick(offer, cards, place);
    const picked = offer?.picked.includes(place);
    return card(each, game, {
      class: [
        among(shown, each) && "shown",
        among(leaving(preview), each) && "previewed",
        among(leaving(better), each) && "better",
        drawn.length < size && among(drawn, each) && "fresh",
        picked && "picked",
        offer && !onclick && "idle",
      ],
      onclick,
      "aria-pressed": onclick && String(picked),
      "data-key": `card-${place}`,
    });
  });
}

function player(seat, view, scene) {
  const { cubes, trophies } = view.players[seat];
  const active = !scene.over && seat === view.active_seat;
  const justWon = (colour) => scene.events.some((event) => event.took_trophy?.colour === colour);
  return html(
    "div",
    { class: ["player", `seat-${seat}`, active && "active"], "aria-current": active && "true" },
    html(
      "div",
      { class: "holdings" },
      html(
        "div",
        { class: "row" },
        seatName(seat, scene.names[seat]),
        trophies.map((each) => trophy(each, 0, justWon(each))),
      ),
      html(
        "div",
        { class: "row" },
        cubes.length ? heap(cubes) : html("span", { class: "quiet small" }, "No cubes"),
      ),
    ),
    html(
      "div",
      { class: "hand", role: "group", "aria-label": `${scene.names[seat]}: hand` },
      hand(seat, view, scene),
    ),
  );
}

// Whether the discard pile lies spread out. It outlives a drawing, as the board is drawn afresh for each frame.
let discardsOpen = false;

function supply(view, game) {
  const part = (label, ...pieces) =>
    html("div", { class: "row" }, html("span", { class: "legend" }, label), pieces);
  const price = ({ colour, cost }) => html("span", { class: "heap" }, trophy(colour, cost), cost);
  const discards = html(
    "details",
    { open: discardsOpen, ontoggle: () => (discardsOpen = discards.open) },
    html(
      "summary",
      { "data-key": "discards" },
      html("span", { class: "legend" }, "Discards"),
      " ",
      view.discards.length,
    ),
    html(
      "div",
      { class: "discards" },
      view.discards.map((each) => card(each, game)),
    ),
  );
  return html(
    "div",
    { class: "supply" },
    part("Trophies", view.open_trophies.map(price)),
    part("Deck", view.deck_size),
    part("Bag", view.bag.length ? heap(view.bag) : "empty"),
    discards,
  );
}

export function tieBreak(view, seats) {
  return `the cubes decide: ${seats.map((seat) => view.players[seat].cubes.length).join(" against ")}`;
}

export function draw(scene) {
  const [view] = scene.views;
  const bottom = scene.seat ?? scene.person ?? 0;
  const top = 1 - bottom;
  return html(
    "div",
    { class: "board balloon-cup" },
    player(top, view, scene),
    html(
      "div",
      { class: "hops" },
      view.tiles.map((tile) => hop(asScored(tile, scene), top, bottom, scene)),
    ),
    player(bottom, view, scene),
    "offer" in scene && actions(scene.offer, view.hand),
    supply(view, scene.game),
  );
}
