// The page on which a person plays. The server keeps the whole match, so a reload loses nothing.

import { button, fill, html, panel, pause, select } from "scripts/dom.js";
import { unfold } from "scripts/frames.js";
import { Log, told } from "scripts/log.js";
import { namesOf, outcome, standings } from "scripts/result.js";
import { ask, loadBoard, setup, showTrouble } from "scripts/source.js";
import { forBrowser } from "scripts/storage.js";
import { capitalised, counted } from "scripts/words.js";

// How long each step of the other seats stays on show, in milliseconds.
const PACES = [
  [1800, "Slow"],
  [1000, "Normal"],
  [400, "Fast"],
  [0, "Instant"],
];
// No move is offered for this long after the last, so that a double tap cannot make two.
const DOUBLE_TAP_MS = 400;
const RETRY_MS = 1000;

/** Stops the second click of a double click, and a key that is held down, from acting on what came next. */
function ignoreRepeats(event) {
  const isRepeat = event.type === "click" ? event.detail > 1 : event.repeat && ["Enter", " "].includes(event.key);
  if (!isRepeat || !event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopPropagation();
}

function rulesDialog() {
  const rules = html("dialog", { class: "rules", "aria-label": "Rules" });
  rules.append(
    button("Close", () => rules.close(), { class: "closer" }),
    document.getElementById("rules").content.cloneNode(true),
  );
  return rules;
}

function playAgain(round) {
  return ask("again", { round }, { method: "POST" }).catch((error) => showTrouble(error.message));
}

/** Shows one match. Play again makes a new one of these. */
class PlayPage {
  #table = html("div", { class: "table" });
  #status = html("p", { class: "played", role: "status" });
  #caption = html("p", { class: "caption", "aria-live": "polite" });
  #notices = html("div", { class: "notices", "aria-live": "assertive" });
  #hint = html("p", { class: "row hint", "aria-live": "polite" });
  #result = html("div", { class: "result" });
  #moves = html("div", { class: "commentary" });
  #log = new Log();
  #frames = [];
  #picked = [];
  #news = {};
  #pace = forBrowser.get("pace") ?? PACES[1][0];
  #listOpen = false;
  #hasHints = false;
  #noticesShown = "";
  // The part of the page in which the last move was made by keyboard. It gets the focus on the next turn.
  #keyboardIn = null;
  #lastPicked = null;
  // These resolve when the next frame may be shown, and when the next move may be offered.
  #frameShown = null;
  #moveMade = null;

  constructor(board) {
    this.board = board;
  }

  layOut() {
    const rules = rulesDialog();
    const setPace = (pace) => forBrowser.set("pace", (this.#pace = Number(pace)));
    const tools = html(
      "div",
      { class: "row" },
      select("Opponents’ pace", PACES, this.#pace, setPace),
      button("Rules", () => rules.showModal()),
    );
    const prompt = html("div", { class: "prompt" }, this.#status, this.#caption);
    const columns = html(
      "div",
      { class: "columns play" },
      html("div", { class: "main" }, prompt, this.#notices, this.#table),
      html("aside", null, this.#result, this.#hint, this.#moves, tools, panel("Log", this.#log.element)),
    );
    for (const type of ["click", "keydown"]) columns.addEventListener(type, ignoreRepeats, { capture: true });
    for (const part of [this.#table, this.#moves]) {
      part.addEventListener("click", (event) => (this.#keyboardIn = event.detail ? null : part), { capture: true });
    }
    this.#table.addEventListener("keydown", (event) => event.key === "Escape" && this.#putBack());
    return [html("header", { class: "heading wide-only" }, html("h1", null, setup.title)), columns, rules];
  }

  /** Shows what happens, until the next match begins. The server answers only when it has news. */
  async follow(signal) {
    this.#draw();
    for (let edition = 0; ; edition = this.#news.edition) {
      const news = await this.#nextNews(edition, signal);
      // Another tab has played on in a different game, which needs its own board and rules.
      if (news.title !== setup.title) location.reload();
      if (news.round !== (this.#news.round ?? news.round)) return;
      if (news.edition === this.#news.edition) continue;
      this.#showNotices(news);
      const isInStart = news.has_start && !news.has_moved;
      await this.#showFrames(news, isInStart || (edition === 0 && (news.has_moved || news.result)));
      await this.#moveMade;
      signal.throwIfAborted();
      this.#news = news;
      this.#picked = [];
      this.#draw();
      if (news.result) this.#result.scrollIntoView({ block: "nearest" });
    }
  }

  async #nextNews(edition, signal) {
    for (;;) {
      try {
        return await ask("seat", { edition, frames: this.#frames.length }, { signal });
      } catch (error) {
        signal.throwIfAborted();
        showTrouble(error.message);
        await pause(RETRY_MS);
      }
    }
  }

  /** Says at once, whatever the pace, that a bot has faulted or that the match cannot be played. */
  #showNotices({ notices, problem, result, round }) {
    const shown = JSON.stringify([notices, problem, Boolean(result)]);
    if (shown === this.#noticesShown) return;
    this.#noticesShown = shown;
    fill(
      this.#notices,
      !result && notices.map((words) => html("p", { class: "notice" }, words)),
      problem &&
        panel(
          "The match cannot be played",
          html("pre", { tabindex: 0 }, problem),
          button("Try again", () => playAgain(round), { class: "primary" }),
        ),
    );
  }

  async #showFrames(news, catchingUp) {
    const frames = unfold(news.frames, this.#frames.at(-1)?.views);
    for (const frame of frames) {
      const paced = !catchingUp && this.#pace > 0;
      if (paced) await this.#frameShown;
      this.#news = { ...news, turn: null, result: null };
      this.#frames.push(frame);
      this.#log.add(told(frame));
      if (paced) this.#frameShown = pause(this.#pace);
      if (paced || frame === frames.at(-1)) this.#draw();
    }
  }

  async #play(index) {
    const asked = this.#news;
    if (!asked.turn) return;
    this.#news = { ...asked, turn: null };
    this.#picked = [];
    this.#frameShown = null;
    this.#moveMade = pause(DOUBLE_TAP_MS);
    this.#draw();
    try {
      await ask("move", { round: asked.round, turn: asked.turn.id, index }, { method: "POST" });
    } catch (error) {
      // A move that was sent twice is refused the second time, and the news of the first is on its way.
      await pause(RETRY_MS);
      if (this.#news.edition !== asked.edition) return;
      showTrouble(error.message);
      this.#news = asked;
      this.#draw();
    }
  }

  #pick(picked) {
    this.#picked = picked;
    this.#lastPicked = this.#table.contains(document.activeElement) && document.activeElement.dataset.key;
    this.#draw();
    this.#table.querySelector("[data-next]")?.focus({ preventScroll: !this.#keyboardIn });
  }

  #putBack() {
    if (!this.#picked.length) return;
    this.#picked = [];
    this.#draw();
    this.#table.querySelector(`[data-key="${CSS.escape(this.#lastPicked)}"]`)?.focus();
  }

  #draw() {
    const { turn, result, names, seat } = this.#news;
    const frame = this.#frames.at(-1);
    if (!frame) return fill(this.#status, !this.#news.problem && "Waiting for the bots…");
    const offer = turn && {
      moves: turn.moves,
      picked: this.#picked,
      pick: (picked) => this.#pick(picked),
      play: (index) => this.#play(index),
    };
    const { views, before, events } = frame;
    const labels = namesOf({ bots: names, person: seat });
    const moves = turn?.moves.map(({ move }) => move) ?? [];
    const better = moves[turn?.hint?.index];
    const table = { game: setup.game, names: labels, person: seat, seat, over: Boolean(result) };
    fill(this.#table, this.board.draw({ ...table, views, before, events, moves, better, offer }));
    this.#hasHints = turn?.has_hint ?? this.#hasHints;
    fill(this.#hint, this.#hasHints && !result && this.#hintLine(turn));
    fill(this.#caption, told(frame));
    fill(this.#status, result ? outcome(result) : turn ? "Your move" : "Playing…");
    fill(this.#result, result && this.#resultPanel(result, views[0]));
    fill(this.#moves, !result && this.#moveList(turn));
    this.#log.point(this.#frames.length - 1);
    if (document.activeElement === document.body && this.#keyboardIn) {
      (result ? this.#result : this.#keyboardIn).querySelector(result ? "a" : "button")?.focus();
    }
  }

  #hintLine(turn) {
    const words = html("span", null, turn?.hint?.words);
    const request = () => {
      if (turn.hint) return;
      fill(words, "Thinking…");
      const query = { round: this.#news.round, turn: turn.id };
      ask("hint", query, { method: "POST" }).catch((error) => fill(words, error.message));
    };
    const title = "The match’s record notes each hint";
    return [button("Hint", request, { disabled: !turn, title, "data-key": "hint" }), words];
  }

  #resultPanel(result, view) {
    const again = () => playAgain(this.#news.round);
    const detail = (fault) =>
      fault.detail &&
      html(
        "details",
        null,
        html("summary", null, `The fault of ${result.bots[fault.seat]} in detail`),
        html("pre", { tabindex: 0 }, fault.detail),
      );
    const replay = html("a", { class: "button", href: `#match=${result.id}` }, "Watch the replay");
    return panel(
      "Result",
      standings(result, this.board, view),
      result.faults.map(detail),
      html("p", { class: "row" }, replay, button("Play again", again, { class: "primary" })),
    );
  }

  #moveList(turn) {
    const moves = turn?.moves ?? [];
    const title = turn ? counted(moves.length, "legal move") : "Legal moves";
    const list = html(
      "details",
      { class: "panel", open: this.#listOpen, ontoggle: () => (this.#listOpen = list.open) },
      html("summary", { "data-key": "moves" }, `${title}, as a list`),
      html(
        "div",
        { class: "move-list" },
        moves.map(({ words }, index) => button(capitalised(words), () => this.#play(index))),
        !turn && html("p", { class: "quiet" }, "It is not your turn."),
      ),
    );
    return list;
  }
}

export async function showPlay(stage, address, signal) {
  const board = await loadBoard(setup.board);
  while (!signal.aborted) {
    const page = new PlayPage(board);
    fill(stage, page.layOut());
    await page.follow(signal);
  }
}
