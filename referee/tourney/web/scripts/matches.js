// The list of matches, with its filters.

import { button, fill, html, select } from "scripts/dom.js";
import { setup, source } from "scripts/source.js";
import { place } from "scripts/words.js";

function seats({ bots, ranks, scores, faults }) {
  const tag = ({ kind }) => html("span", { class: "tag bad" }, kind.replace("_", " "));
  return bots.map((name, seat) =>
    html(
      "span",
      { class: ["entrant", ranks[seat] === 1 && "winner"] },
      html("span", { class: "place" }, place(ranks[seat])),
      html("bdi", { class: "name", title: name }, name),
      html("span", { class: "quiet" }, scores[seat]),
      faults.filter((fault) => fault.seat === seat).map(tag),
    ),
  );
}

function row(match) {
  const number = match.id.toLocaleString("en");
  const link = html(
    "a",
    { href: `#match=${match.id}`, "aria-label": `Replay of match ${match.id}` },
    "▸\u00a0",
    number,
  );
  const game = html("bdi", { class: "name game-name", title: match.name }, match.name);
  const hasReplay = source.hasReplay(match.id);
  const onclick = (event) => event.target !== link && link.click();
  const stalled = match.ending === "stalled" && html("span", { class: "tag" }, match.ending);
  return html(
    "tr",
    hasReplay ? { class: "opens", onclick } : null,
    html("th", { scope: "row", class: "number" }, hasReplay ? link : number),
    setup.games.length > 1 && html("td", { class: "wide-only" }, game),
    html("td", null, html("div", { class: "entrants" }, seats(match), stalled)),
    html("td", { class: "number wide-only" }, match.deal),
    html("td", { class: "number wide-only" }, match.moves),
  );
}

function table(rows) {
  if (!rows.length) return html("p", { class: "quiet" }, "No match fits.");
  const heading = (text, classes) => html("th", { scope: "col", class: classes }, text);
  const headings = [
    heading("Match", "number"),
    setup.games.length > 1 && heading("Game", "wide-only"),
    heading("By seat: place, bot and score", "stretches"),
    heading("Deal", "number wide-only"),
    heading("Moves", "number wide-only"),
  ];
  return html(
    "table",
    null,
    html("thead", null, html("tr", null, headings)),
    html("tbody", null, rows.map(row)),
  );
}

/** Fills `element`, and returns a function that reads the list again. */
export function startMatchList(element) {
  const filter = { name: "", bot: "", only: "" };
  const list = html("div", { "aria-live": "polite" });
  let pageStarts = [1];
  let asked = 0;

  async function find() {
    if (filter.only === "lost" && !filter.bot)
      return html("p", { class: "quiet" }, "Choose the bot that lost.");
    const { rows, next } = await source.matches({ ...filter, from: pageStarts.at(-1) });
    const earlier = { disabled: pageStarts.length === 1, "data-key": "earlier" };
    const later = { disabled: next === null, "data-key": "later" };
    return [
      table(rows),
      html(
        "div",
        { class: "row pager" },
        button("Earlier", () => turnTo(pageStarts.slice(0, -1)), earlier),
        button("Later", () => turnTo([...pageStarts, next]), later),
      ),
    ];
  }

  async function refresh() {
    const question = ++asked;
    const found = await find().catch((error) => html("p", { class: "notice" }, error.message));
    if (question === asked) fill(list, found);
  }

  function turnTo(starts) {
    pageStarts = starts;
    refresh();
  }

  function filterBy(key, label, options) {
    return select(label, [["", "All"], ...options], "", (value) => {
      filter[key] = value;
      turnTo([1]);
    });
  }

  const named = (names) => names.map((name) => [name, name]);
  const kinds = [
    ["lost", "Lost by the bot"],
    ["faults", "With a fault"],
  ];
  if (!setup.served) kinds.push(["replays", "With a replay"]);
  const start = html("input", {
    type: "number",
    min: 1,
    placeholder: "1",
    oninput: () => turnTo([Math.max(1, Math.min(Math.floor(start.value) || 1, Number.MAX_SAFE_INTEGER))]),
  });
  const filters = [
    setup.games.length > 1 && filterBy("name", "Game", named(setup.games)),
    filterBy("bot", "Bot", named(setup.bots)),
    filterBy("only", "Show", kinds),
    html("label", { class: "field" }, html("span", null, "From match"), start),
  ];
  fill(element, html("div", { class: "row filters" }, filters), list);
  refresh();
  return refresh;
}
