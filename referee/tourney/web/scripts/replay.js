// The page of one replay.

import { costliest, costlyMoves, decisionPanel, faultPanel, resultPanel } from "scripts/commentary.js";
import { button, fill, html, panel, reveal, seatName, select } from "scripts/dom.js";
import { frameOfMove, seenBy, unfold } from "scripts/frames.js";
import { drawGraph } from "scripts/graph.js";
import { Log } from "scripts/log.js";
import { loadBoard, setup, source } from "scripts/source.js";
import { Controls } from "scripts/controls.js";
import { outcome } from "scripts/words.js";

// Browsers refuse a page that changes its address many times a second.
const ADDRESS_DELAY_MS = 150;

function rotationLink({ rotation, bots }) {
  if (rotation === null) return null;
  const label = `⇄ Same deal, seats ${bots.length === 2 ? "swapped" : "rotated"}`;
  if (source.hasReplay(rotation)) return html("a", { class: "button", href: `#match=${rotation}` }, label);
  return html("span", { class: "quiet" }, `The same deal’s match ${rotation} is not in this report.`);
}

function keyHelp() {
  const key = (text) => html("kbd", null, text);
  return html(
    "p",
    { class: "quiet keys" },
    html("span", null, html("i", { class: "fresh" }), " just moved"),
    html("span", null, html("i", { class: "previewed" }), " about to move"),
    html("span", null, key("←"), key("→"), " step"),
    html("span", null, key("Shift"), " by ten"),
    html("span", null, key("Space"), " play"),
    html("span", null, key("Home"), key("End")),
  );
}

class ReplayPage {
  #table = html("div", { class: "table" });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #commentary = html("div", { class: "commentary" });
  #chances = html("div", { class: "chances" });
  #addressTimer = null;
  #hash = location.hash;

  constructor(replay, board, address, signal) {
    this.replay = replay;
    this.board = board;
    this.frames = unfold(replay.frames);
    this.moveCount = this.frames.filter((frame) => frame.decision).length;
    const seat = Number.parseInt(address.get("seat"), 10);
    this.seat = seat in replay.bots ? seat : null;
    this.controls = new Controls(this.frames.length, () => this.#draw(), signal);
    this.log = new Log(this.seek);
    // Most people open a match to learn why it was lost.
    this.#graph(this.seat ?? replay.ranks.indexOf(Math.max(...replay.ranks)));
    this.#writeLog();
    signal.addEventListener("abort", () => clearTimeout(this.#addressTimer));
  }

  seek = (index) => this.controls.seek(index);
  goToMove = (number) => this.seek(frameOfMove(this.frames, number));

  layOut() {
    const { replay } = this;
    const viewpoints = [
      ["", "Everything"],
      ...replay.bots.map((name, seat) => [seat, `Seat ${seat}: ${name}`]),
    ];
    const see = (seat) => this.#see(seat === "" ? null : Number(seat));
    const faults = faultPanel(replay, this.goToMove);
    const copy = button("Copy link", async () => {
      this.#writeAddress();
      const copied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
      );
      copy.textContent = copied ? "Link copied" : "Copy it from the address bar";
      setTimeout(() => (copy.textContent = "Copy link"), 2000);
    });
    return [
      html(
        "header",
        { class: "heading" },
        html(
          "div",
          null,
          html("h1", null, `Match ${replay.id.toLocaleString("en")}`),
          html("p", { class: "quiet" }, `${replay.title} · deal ${replay.deal} · ${outcome(replay)}`),
        ),
        html(
          "div",
          { class: "row" },
          replay.has_secrets && select("See", viewpoints, this.seat ?? "", see),
          rotationLink(replay),
          !setup.playing && copy,
        ),
      ),
      html(
        "div",
        { class: "columns" },
        html("div", { class: "main" }, this.#table, this.controls.element, this.#caption, this.#chances),
        html("aside", null, this.#commentary, faults, panel("Log", this.log.element), keyHelp()),
      ),
    ];
  }

  #see(seat) {
    this.seat = seat;
    if (seat !== null) this.#graph(seat);
    this.#writeLog();
    this.#draw();
  }

  #writeLog() {
    this.log.write(this.frames.map((frame) => seenBy(frame, this.seat)));
  }

  #graph(seat) {
    const marks = costliest(this.frames, seat);
    this.graph = drawGraph(this.replay, this.frames, seat, marks, this.seek);
    this.graph.point(this.controls.at);
    const tab = (name, other) =>
      button(seatName(other, name), () => this.#graph(other), {
        "aria-pressed": String(other === seat),
        "data-key": `graph-${other}`,
      });
    fill(
      this.#chances,
      panel(
        ["Chance to win", html("span", { class: "row tabs" }, this.replay.bots.map(tab))],
        this.graph.element,
        costlyMoves(this.frames, marks, this.seek),
        html(
          "p",
          { class: "quiet small" },
          "Changes are in percentage points. All are estimates by tourney’s value function, which sees everything.",
        ),
      ),
    );
  }

  #draw() {
    const { replay, controls } = this;
    const { decision, words } = seenBy(this.frames[controls.at], this.seat);
    const atEnd = controls.at === controls.last;
    this.#drawBoard(null);
    fill(this.#caption, words.join(" "));
    if (atEnd) {
      fill(this.#commentary, resultPanel(replay));
    } else {
      // Between two decisions, the move that is playing out stays on show.
      const shown = decision ?? this.frames[frameOfMove(this.frames, this.#moveNumber())].decision;
      const secret = replay.has_secrets && this.seat !== null && this.seat !== shown?.seat;
      const preview = (move) => decision && this.#drawBoard(move);
      fill(this.#commentary, shown && decisionPanel(replay, shown, secret, preview));
      reveal(this.#commentary.querySelector(".chosen"));
    }
    controls.describe(atEnd ? "End" : `Move ${this.#moveNumber()} of ${this.moveCount}`);
    this.graph.point(controls.at);
    this.log.point(controls.at);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.#writeAddress(), ADDRESS_DELAY_MS);
  }

  #drawBoard(otherMove) {
    const { replay, seat } = this;
    const { views, before, events, decision } = seenBy(this.frames[this.controls.at], seat);
    const preview = otherMove ?? (decision && replay.options[decision.options[decision.chosen]].move);
    const over = this.controls.at === this.controls.last;
    const scene = { game: replay.game, names: replay.bots, seat, views, before, events, preview, over };
    fill(this.#table, this.board.draw(scene));
  }

  #moveNumber() {
    const { at, last } = this.controls;
    if (at === last) return this.moveCount + 1;
    return this.frames.findLast((frame, index) => index <= at && frame.decision)?.decision.number ?? 1;
  }

  #writeAddress() {
    // A link has been followed, and its page is about to replace this one.
    if (location.hash !== this.#hash) return;
    const seat = this.seat === null ? "" : `&seat=${this.seat}`;
    history.replaceState(null, "", `#match=${this.replay.id}&move=${this.#moveNumber()}${seat}`);
    this.#hash = location.hash;
  }
}

export async function showReplay(stage, address, signal) {
  const replay = await source.replay(address.get("match"));
  const board = await loadBoard(replay.board);
  if (signal.aborted) return;
  const page = new ReplayPage(replay, board, address, signal);
  document.title = `Match ${replay.id} · ${document.title}`;
  fill(stage, page.layOut());
  scrollTo(0, 0);
  page.goToMove(Number(address.get("move")) || 1);
}
