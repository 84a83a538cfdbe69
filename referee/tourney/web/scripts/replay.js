// The page of one replay.

import { AddressBar, linkTo } from "scripts/address.js";
import { betterChoice, comparison, costliest, costlyMoves, decisionPanel, faultPanel } from "scripts/commentary.js";
import { Controls } from "scripts/controls.js";
import { button, fill, html, panel, reveal, seatName, select } from "scripts/dom.js";
import { frameAt, frameOfFault, momentOf, seenBy, unfold } from "scripts/frames.js";
import { drawGraph } from "scripts/graph.js";
import { Log, told } from "scripts/log.js";
import { MetricGraph } from "scripts/metrics.js";
import { playOn } from "scripts/play_on.js";
import { fit, rescale, takeOverScreen } from "scripts/presentation.js";
import { namesOf, notCounted, outcome, reasons, standings } from "scripts/result.js";
import { loadBoard, setup, source } from "scripts/source.js";

const OWN_MOVES = "Your costliest moves";

function keyHelp() {
  const key = (text) => html("kbd", null, text);
  return html(
    "p",
    { class: "quiet keys" },
    html("span", null, html("i", { class: "fresh" }), " just moved"),
    html("span", null, html("i", { class: "previewed" }), " about to move"),
    html("span", null, html("i", { class: "better" }), " better"),
    html("span", null, key("←"), key("→"), " step"),
    html("span", null, key("Shift"), " by ten"),
    html("span", null, key("Space"), " play"),
    html("span", null, key("Home"), key("End")),
  );
}

function copyButton(addressBar) {
  const copy = button("Copy link", async () => {
    const copied = await navigator.clipboard?.writeText(addressBar.href).then(
      () => true,
      () => false,
    );
    copy.textContent = copied ? "Link copied" : "Copy it from the address bar";
    setTimeout(() => (copy.textContent = "Copy link"), 2000);
  });
  return copy;
}

class ReplayPage {
  #table = html("div", { class: "table" });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #comparison = html("div", { class: "comparison" });
  #retries = html("div", { class: "retries panel" });
  #commentary = html("div", { class: "commentary" });
  #chances = html("div", { class: "chances" });
  #faults = html("div", { class: "faults" });
  #rotation = html("a", { class: "button" });
  #playOn = button("Play on from here", () => this.#playFrom(this.controls.at));
  #graph = null;
  // The legal move that was pressed, which stays marked on the board.
  #pressed = null;
  // Aborted when a presentation ends, and null while there is none.
  #presentation = null;

  constructor(stage, replay, board, address, signal) {
    this.stage = stage;
    this.replay = replay;
    this.board = board;
    this.names = namesOf(replay);
    this.frames = unfold(replay.frames);
    this.moveCount = this.frames.filter((frame) => frame.decision).length;
    const seat = Number.parseInt(address.get("seat"), 10);
    this.seat = seat in replay.bots ? seat : null;
    const named = replay.bots.indexOf(address.get("bot"));
    const fault = address.has("fault") && replay.faults.find((each) => named < 0 || each.seat === named);
    // The seat whose chances were asked for, if any.
    this.followed = fault ? fault.seat : named < 0 ? null : named;
    this.addressBar = new AddressBar(signal);
    this.controls = new Controls(this.frames.length, () => this.#draw(), signal);
    this.log = new Log(this.#jump);
    this.metrics = new MetricGraph(this.frames, this.names, (index) => this.controls.seek(index), this.showBoard);
    signal.addEventListener("abort", () => this.#presentation?.abort());
    const [move, step] = ["move", "step"].map((key) => Number.parseInt(address.get(key), 10) || 0);
    this.controls.at = fault ? frameOfFault(this.frames, fault) : frameAt(this.frames, move, step);
    if (address.has("present")) this.#present();
    else this.#layOut();
  }

  /** Goes to a frame from elsewhere on the page, and brings the board into view. */
  #jump = (index) => {
    this.controls.seek(index);
    this.showBoard();
  };

  /** Brings the board into view, and as much as fits of what stands under it. */
  showBoard = () => {
    for (const part of [this.#caption, this.#comparison, this.#table]) part.scrollIntoView({ block: "nearest" });
  };

  /** Returns the next move to be made from a frame on, if there is one. */
  #nextDecision(index) {
    return this.frames.find((frame, place) => place >= index && frame.decision)?.decision;
  }

  /** Returns the seat in which to play on: the person's own, the one that is seen from, or the mover's. */
  #seatFor(decision) {
    return this.replay.person ?? this.seat ?? decision.seat;
  }

  #playFrom(index) {
    const decision = this.#nextDecision(index);
    this.controls.stop();
    playOn(this.replay.id, decision.number, this.#seatFor(decision));
  }

  /** The value function sees the whole position, so its figures would betray what a seat has not seen. */
  get #hidesValues() {
    return this.replay.has_secrets && this.seat !== null;
  }

  #layOut() {
    const { replay } = this;
    const title = html(
      "div",
      null,
      html("h1", null, `Match ${replay.id.toLocaleString("en")}`),
      html("p", { class: "quiet" }, `${replay.title} · deal ${replay.deal} · ${outcome(replay)} `, notCounted(replay)),
    );
    const scene = html("div", { class: "scene" }, this.#table, this.#comparison, this.#caption);
    const main = html("div", { class: "main" }, this.controls.element, scene);
    const panels = [this.#retries, this.#commentary, this.#faults, this.#chances, this.metrics.element];
    fill(
      this.stage,
      html("header", { class: "heading" }, title, html("div", { class: "row" }, this.#tools())),
      html(
        "div",
        { class: "columns" },
        main,
        html("aside", null, panels, panel("Log", this.log.element), keyHelp()),
      ),
    );
    this.#see(this.seat);
  }

  #tools() {
    const { replay } = this;
    const viewpoints = [["", "Everything"], ...this.names.map((name, seat) => [seat, `Seat ${seat}: ${name}`])];
    const see = (seat) => this.#see(seat === "" ? null : Number(seat));
    this.#rotation.textContent = `⇄ Same deal, seats ${replay.bots.length === 2 ? "swapped" : "rotated"}`;
    const missing = `The same deal’s match ${replay.rotation} is not in this report.`;
    return [
      (replay.has_secrets || this.seat !== null) && select("See", viewpoints, this.seat ?? "", see),
      replay.rotation !== null &&
        (source.hasReplay(replay.rotation) ? this.#rotation : html("span", { class: "quiet" }, missing)),
      setup.plays_on && this.#playOn,
      button("Present", () => this.#present(true), { title: "Fill the screen, and give nothing away" }),
      setup.playing ? html("a", { class: "button", href: "#" }, "Back to play") : copyButton(this.addressBar),
    ];
  }

  /** Shows the board alone. `rewind` goes back to the start if the match is at its end. */
  #present(rewind) {
    const { controls } = this;
    const leave = () => {
      this.#presentation.abort();
      this.#presentation = null;
      this.#layOut();
    };
    this.#presentation = new AbortController();
    const room = html("div", { class: "room" }, this.#table);
    const bar = html("div", { class: "row" }, controls.element, button("Leave", leave, { title: "Escape" }));
    fill(this.stage, html("div", { class: "presentation" }, room, this.#caption, bar));
    takeOverScreen(this.#table, leave, this.#presentation.signal);
    controls.seek(rewind && controls.at === controls.last ? 0 : controls.at);
    fit(this.#table);
  }

  #see(seat) {
    const { frames, replay } = this;
    this.seat = seat;
    this.log.write(frames.map((_, index) => this.#words(index)));
    fill(
      this.#faults,
      faultPanel(replay, seat, (fault) => this.#jump(frameOfFault(frames, fault))),
    );
    this.#drawRetries();
    this.#drawChances();
    this.metrics.show(seat, this.followed);
    this.controls.refresh();
  }

  #words(index) {
    const { frames, replay } = this;
    const faults = replay.faults.filter((fault) => frameOfFault(frames, fault) === index);
    const sequel = frames[index].decision ? ", and a stand-in takes its seat." : ".";
    return told(
      seenBy(frames[index], this.seat),
      faults.map((fault) => fault.words + sequel),
    );
  }

  /** Whether this is the person's own match, whose moves can be tried again. */
  get #hasRetries() {
    return Boolean(setup.plays_on && this.replay.luck) && this.replay.person in this.replay.bots && !this.#hidesValues;
  }

  #drawRetries() {
    const { frames, replay } = this;
    const retry = (index) => this.#playFrom(index);
    const list = () => costlyMoves(OWN_MOVES, frames, costliest(frames, replay.person), this.#jump, retry);
    fill(this.#retries, this.#hasRetries && list());
  }

  #drawChances() {
    const { replay, frames, names } = this;
    this.#graph = null;
    if (!replay.luck) return;
    if (this.#hidesValues) {
      const why = "Luck and mistakes rest on what this seat did not see. Set See to Everything for them.";
      fill(this.#chances, panel("Chance to win", html("p", { class: "quiet" }, why)));
      return;
    }
    // Most people open a match to learn why it was lost.
    const seat = this.followed ?? this.seat ?? replay.person ?? replay.ranks.indexOf(Math.max(...replay.ranks));
    const marks = costliest(frames, seat);
    this.#graph = drawGraph(replay, frames, seat, marks, (index) => this.controls.seek(index), this.showBoard);
    const follow = (other) => {
      this.followed = other;
      this.#drawChances();
      this.controls.refresh();
    };
    const tab = (name, other) =>
      button(seatName(other, name), () => follow(other), {
        "aria-pressed": String(other === seat),
        "data-key": `graph-${other}`,
      });
    const whose = seat === replay.person ? OWN_MOVES : `Costliest moves of ${names[seat]}`;
    const isListedAbove = this.#hasRetries && seat === replay.person;
    fill(
      this.#chances,
      panel(
        ["Chance to win", html("span", { class: "row tabs" }, names.map(tab))],
        this.#graph.element,
        !isListedAbove && costlyMoves(whose, frames, marks, this.#jump),
        this.#graph.explanation,
      ),
    );
  }

  #draw() {
    const { replay, controls, frames } = this;
    const { at } = controls;
    const { move, step } = momentOf(frames, at);
    const atEnd = at === controls.last;
    const presenting = Boolean(this.#presentation);
    this.#pressed = null;
    const ending = presenting && atEnd && [
      html("strong", { class: "outcome" }, `${outcome(replay)}.`),
      ` ${reasons(replay, this.board, frames[at].views[0]).join(" ")}`,
    ];
    fill(this.#caption, ending && replay.ending === "forfeit" ? [] : this.#words(at), " ", ending);
    this.#drawBoard();
    const position = move ? `Move ${move}${presenting ? "" : ` of ${this.moveCount}`}` : "Start";
    controls.describe(atEnd ? "End" : position);
    const view = { seat: this.seat, bot: replay.bots[this.followed] };
    this.addressBar.show(linkTo({ match: replay.id, move, step: step || null, ...view, present: presenting }));
    if (presenting) return;
    this.#rotation.href = linkTo({ match: replay.rotation, ...view });
    const next = this.#nextDecision(at);
    this.#playOn.disabled = !next;
    this.#playOn.title = next ? `Play in the seat of ${replay.bots[this.#seatFor(next)]}` : "The match is over";
    fill(this.#comparison, frames[at].decision && !this.#hidesValues && comparison(replay, frames[at].decision));
    fill(this.#commentary, atEnd ? this.#resultPanel() : this.#decisionPanel(at - step));
    reveal(this.#commentary.querySelector(".chosen"));
    this.#graph?.point(at);
    this.metrics.point(at);
    this.log.point(at);
  }

  #resultPanel() {
    const { replay } = this;
    const places = standings(replay, this.board, this.frames.at(-1).views[0]);
    return panel("Result", html("p", { class: "played" }, outcome(replay)), places);
  }

  /** Between two decisions, the move that is playing out stays on show. `index` is its frame. */
  #decisionPanel(index) {
    const decision = this.frames[index]?.decision;
    if (!decision) return null;
    const shows = {
      choice: this.#showsChoice(decision),
      note: this.seat === null || this.seat === decision.seat,
      values: !this.#hidesValues,
    };
    const onPoint = (move) => index === this.controls.at && this.#drawBoard(move);
    const onPress = (move) => {
      if (index !== this.controls.at) this.controls.seek(index);
      this.controls.stop();
      this.#pressed = move;
      this.#drawBoard();
      this.showBoard();
    };
    return decisionPanel(this.replay, decision, shows, { onPoint, onPress });
  }

  #showsChoice(decision) {
    return !this.#hidesValues || this.seat === decision.seat;
  }

  #drawBoard(pointedAt) {
    const { replay, seat, controls } = this;
    const { views, before, events, decision } = seenBy(this.frames[controls.at], seat);
    const foretells = decision && !this.#presentation && this.#showsChoice(decision);
    const moves = foretells ? decision.options.map((option) => replay.options[option].move) : [];
    const preview = pointedAt ?? this.#pressed ?? moves[decision?.chosen];
    const better = foretells && !this.#hidesValues ? moves[betterChoice(decision)] : undefined;
    const over = controls.at === controls.last;
    const table = { game: replay.game, names: this.names, person: replay.person, seat };
    fill(this.#table, this.board.draw({ ...table, views, before, events, moves, preview, better, over }));
    if (this.#presentation) rescale(this.#table);
  }
}

export async function showReplay(stage, address, signal) {
  const replay = await source.replay(address.get("match"), signal);
  const board = await loadBoard(replay.board);
  if (signal.aborted) return;
  document.title = `Match ${replay.id} · ${document.title}`;
  const page = new ReplayPage(stage, replay, board, address, signal);
  scrollTo(0, 0);
  if (address.has("move")) page.showBoard();
}
