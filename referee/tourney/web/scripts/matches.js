// The list of matches, with its filters.

import { linkTo } from "scripts/address.js";
import { botName, button, fill, html, select } from "scripts/dom.js";
import { notCounted } from "scripts/result.js";
import { pageKey, setup, source } from "scripts/source.js";
import { forTab } from "scripts/storage.js";
import { morph } from "scripts/update.js";
import { figure, place } from "scripts/words.js";

const STORAGE_KEY = `filters ${pageKey}`;

function seats({ id, bots, ranks, scores, faults }) {
  const tag = ({ seat, kind }) => {
    const href = source.hasReplay(id) && linkTo({ match: id, bot: bots[seat], fault: true });
    return html(href ? "a" : "span", { class: "tag bad", href }, kind.replace("_", " "));
  };
  return bots.map((name, seat) =>
    html(
      "span",
      { class: ["entrant", ranks[seat] === 1 && "winner"] },
      html("span", { class: "place" }, place(ranks[seat])),
      botName(name),
      html("span", { class: "quiet score" }, figure(scores[seat])),
      faults.filter((fault) => fault.seat === seat).map(tag),
    ),
  );
}

function row(match, { bot, only }) {
  const number = figure(match.id);
  const href = linkTo({ match: match.id, bot, fault: only === "faults" });
  const link = html("a", { href, "aria-label": `Replay of match ${match.id}` }, "▸\u00a0", number);
  const hasReplay = source.hasReplay(match.id);
  const stalled = match.ending === "stalled" && html("span", { class: "tag" }, match.ending);
  const gameOnPhone = setup.games.length > 1 && html("p", { class: "narrow-only quiet small" }, botName(match.name));
  return html(
    "tr",
    { class: hasReplay && "opens", "data-key": `match-${match.id}` },
    html("th", { scope: "row", class: "number" }, hasReplay ? link : number),
    setup.games.length > 1 && html("td", { class: "wide-only game-name" }, botName(match.name)),
    html("td", null, gameOnPhone, html("div", { class: "entrants" }, seats(match), stalled, notCounted(match))),
    html("td", { class: "number wide-only" }, match.deal),
    html("td", { class: "number wide-only" }, match.moves),
  );
}

function table(rows, filter) {
  if (!rows.length) return html("p", { class: "quiet" }, "No match fits.");
  const heading = (text, classes) => html("th", { scope: "col", class: classes }, text);
  const headings = [
    heading("Match", "number"),
    setup.games.length > 1 && heading("Game", "wide-only"),
    heading("By seat: place, bot and score", "stretches"),
    heading("Deal", "number wide-only"),
    heading("Moves", "number wide-only"),
  ];
  const body = rows.map((match) => row(match, filter));
  return html("table", null, html("thead", null, html("tr", null, headings)), html("tbody", null, body));
}

/** A click anywhere in a row opens its replay, unless it was to select some text. */
function openRow({ target }) {
  if (target.closest("a") || !getSelection().isCollapsed) return;
  target.closest(".opens")?.querySelector("th a").click();
}

function choices() {
  const named = (names) => names.map((name) => [name, name]);
  const kinds = [
    ["lost", "Lost by the bot"],
    ["faults", "With a fault"],
    !setup.served && ["replays", "With a replay"],
  ];
  return { name: named(setup.games), bot: named(setup.bots), only: kinds.filter(Boolean) };
}

/** Fills `element`. Returns `refresh`, which reads the list again, and `showBot`, which filters it. */
export function startMatchList(element) {
  const saved = forTab.get(STORAGE_KEY) ?? { bot: setup.profile_of, name: setup.profile_game };
  // A report may have been written anew, with other bots.
  const known = ([key, options]) => [key, options.some(([value]) => value === saved[key]) ? saved[key] : ""];
  const filter = Object.fromEntries(Object.entries(choices()).map(known));
  // The first match of each page up to the one on show.
  let pageStarts = saved.pageStarts ?? [1];
  let next = null;
  let asking = new AbortController();
  const list = html("div", { onclick: openRow });
  const earlier = button("Earlier", () => turnTo(pageStarts.slice(0, -1)), { disabled: true });
  const later = button("Later", () => next > pageStarts.at(-1) && turnTo([...pageStarts, next]), { disabled: true });

  async function find(signal) {
    if (filter.only === "lost" && !filter.bot) return [html("p", { class: "quiet" }, "Choose the bot that lost.")];
    const found = await source.matches({ ...filter, from: pageStarts.at(-1) }, signal);
    return [table(found.rows, filter), found.next];
  }

  /** A league's games and bots may have changed to those of `latest`. */
  async function refresh(latest) {
    if (latest && JSON.stringify([latest.games, latest.bots]) !== JSON.stringify([setup.games, setup.bots])) {
      Object.assign(setup, latest);
      drawFilters();
    }
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    const found = await find(signal).catch((error) => [html("p", { class: "notice" }, error.message)]);
    if (signal.aborted) return;
    morph(list, [found[0]]);
    next = found[1] ?? null;
    earlier.disabled = pageStarts.length === 1;
    later.disabled = next === null;
  }

  function turnTo(starts) {
    pageStarts = starts.length ? starts : pageStarts;
    forTab.set(STORAGE_KEY, { ...filter, pageStarts });
    return refresh();
  }

  function filterBy(key, label) {
    return select(label, [["", "All"], ...choices()[key]], filter[key], (value) => {
      filter[key] = value;
      turnTo(pageStarts.slice(0, 1));
    });
  }

  const start = html("input", {
    type: "number",
    min: 1,
    placeholder: "1",
    value: pageStarts[0] > 1 && pageStarts[0],
    oninput: () => turnTo([Math.max(1, Math.min(Math.floor(start.value) || 1, Number.MAX_SAFE_INTEGER))]),
  });
  const from = html("label", { class: "field" }, html("span", null, "From match"), start);
  const lists = html("div", { class: "lists" });

  function drawFilters() {
    const game = setup.games.length > 1 && filterBy("name", "Game");
    fill(lists, game, filterBy("bot", "Bot"), filterBy("only", "Show"));
  }

  function showBot(bot) {
    Object.assign(filter, { bot: setup.bots.includes(bot) ? bot : "", only: "", name: "" });
    start.value = "";
    drawFilters();
    return turnTo([1]);
  }

  drawFilters();
  const pager = html("div", { class: "row pager" }, earlier, later);
  fill(element, html("div", { class: "row filters" }, lists, from), list, pager);
  return { refresh, showBot };
}
