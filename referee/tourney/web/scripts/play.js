// The page on which a person plays. The server keeps the whole match, so a reload loses nothing.

import { standings } from "scripts/commentary.js";
import { button, fill, html, panel, select } from "scripts/dom.js";
import { unfold } from "scripts/frames.js";
import { Log } from "scripts/log.js";
import { ask, loadBoard, setup } from "scripts/source.js";
import { capitalised, counted, outcome } from "scripts/words.js";

// How long each step of the other seats stays on show, in milliseconds.
const PACES = [
  [1800, "Slow"],
  [1000, "Normal"],
  [400, "Fast"],
  [0, "Instant"],
];

class PlayPage {
  #table = html("div", { class: "table" });
  #status = html("p", { class: "played", role: "status" });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #turn = html("div", { class: "commentary" });
  #log = new Log();
  #frames = [];
  #picked = [];
  #news = {};
  #pace = Number(sessionStorage.getItem("pace") ?? PACES[1][0]);
  #listOpen = false;
  #byKeyboard = false;

  constructor(board) {
    this.board = board;
  }

  layOut() {
    const rules = html("dialog", { class: "rules", "aria-label": "Rules" });
    rules.append(
      button("Close", () => rules.close(), { class: "closer" }),
      document.getElementById("rules").content.cloneNode(true),
    );
    const setPace = (pace) => sessionStorage.setItem("pace", (this.#pace = Number(pace)));
    const tools = [
      select("Opponents’ pace", PACES, this.#pace, setPace),
      button("Rules", () => rules.showModal()),
    ];
    const table = html("div", { class: "main" }, this.#table, this.#caption);
    this.#table.addEventListener("click", (event) => (this.#byKeyboard = event.detail === 0));
    return [
      html(
        "header",
        { class: "heading" },
        html("div", null, html("h1", null, setup.title), this.#status),
        html("div", { class: "row" }, tools),
      ),
      html(
        "div",
        { class: "columns" },
        table,
        html("aside", null, this.#turn, panel("Log", this.#log.element)),
      ),
      rules,
    ];
  }

  /** Shows what happens until the match is over. The server answers only when it has news. */
  async follow(signal) {
    this.#draw();
    for (let edition = 0; !this.#news.result; edition = this.#news.edition) {
      const news = await ask("seat", { edition, frames: this.#frames.length }, { signal });
      const frames = unfold(news.frames, this.#frames.at(-1)?.views);
      const catchingUp = edition === 0 && news.has_moved;
      for (const frame of frames) {
        this.#news = { ...news, turn: null, result: null };
        this.#frames.push(frame);
        this.#log.add(frame);
        if (catchingUp || !this.#pace || frame === frames.at(-1)) continue;
        this.#draw();
        await new Promise((resolve) => setTimeout(resolve, this.#pace));
      }
      if (news.edition === edition) continue;
      // The server's word that a move has arrived changes nothing on the page.
      const isStill = !frames.length && !news.turn && !news.result && !this.#news.turn;
      this.#news = news;
      this.#picked = [];
      if (!isStill) this.#draw();
    }
  }

  #play = (index) => {
    const { turn } = this.#news;
    this.#news = { ...this.#news, turn: null };
    this.#picked = [];
    this.#draw();
    ask("move", { turn: turn.id, index }, { method: "POST" }).catch((error) =>
      fill(this.#status, error.message),
    );
  };

  #pick = (picked) => {
    this.#picked = picked;
    this.#draw();
  };

  #draw() {
    const { turn, result, names, seat } = this.#news;
    const frame = this.#frames.at(-1);
    if (!frame) return fill(this.#status, "Waiting for the bots…");
    const offer = turn && { moves: turn.moves, picked: this.#picked, pick: this.#pick, play: this.#play };
    const { views, before, events } = frame;
    const labels = names.with(seat, `${names[seat]} (you)`);
    const scene = {
      game: setup.game,
      names: labels,
      seat,
      views,
      before,
      events,
      offer,
      over: Boolean(result),
    };
    fill(this.#table, this.board.draw(scene));
    fill(this.#caption, frame.words.join(" "));
    fill(this.#status, result ? this.#verdict(result) : turn ? "Your move" : "The others are playing…");
    fill(this.#turn, result ? this.#resultPanel(result) : this.#moveList(turn));
    this.#log.point(this.#frames.length - 1);
    if (this.#byKeyboard && document.activeElement === document.body)
      this.#table.querySelector("button")?.focus();
  }

  #verdict(result) {
    const winners = [...result.ranks.keys()].filter((seat) => result.ranks[seat] === 1);
    return winners.length === 1 && winners[0] === this.#news.seat ? "You win!" : outcome(result);
  }

  #resultPanel(result) {
    const replay = html("a", { class: "button primary", href: `#match=${result.id}` }, "Watch the replay");
    return panel("Result", standings(result), html("p", null, replay));
  }

  #moveList(turn) {
    if (!turn) return html("p", { class: "panel quiet" }, "It is not your turn.");
    const { moves } = turn;
    const list = html(
      "details",
      { class: "panel", open: this.#listOpen, ontoggle: () => (this.#listOpen = list.open) },
      html("summary", null, `${counted(moves.length, "legal move")}, as a list`),
      html(
        "div",
        { class: "move-list" },
        moves.map(({ words }, index) => button(capitalised(words), () => this.#play(index))),
      ),
    );
    return list;
  }
}

export async function showPlay(stage, signal) {
  const page = new PlayPage(await loadBoard(setup.board));
  if (signal.aborted) return;
  fill(stage, page.layOut());
  await page.follow(signal);
}
