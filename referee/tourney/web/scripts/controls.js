// The controls of a replay: buttons, a slider and their keys.

import { button, html, select, svg } from "scripts/dom.js";
import { forTab } from "scripts/storage.js";

const FRAME_MS = 1100;
const SPEEDS = [0.5, 1, 2, 4, 8];
const ICONS = {
  first: "M5 5h2.5v14H5zM19 5v14L8.5 12z",
  back: "M15.5 4l2 2-6 6 6 6-2 2-8-8z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  forward: "M8.5 4l-2 2 6 6-6 6 2 2 8-8z",
  last: "M16.5 5H19v14h-2.5zM5 5v14l10.5-7z",
};

function icon(name) {
  return svg(
    "svg",
    { viewBox: "0 0 24 24", class: "icon", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

export class Controls {
  at = 0;
  #speed = forTab.get("speed") ?? 1;
  #timer = null;

  /** Calls `onSeek` whenever `at` has moved to another of `count` frames, until `signal` is aborted. */
  constructor(count, onSeek, signal) {
    this.last = count - 1;
    this.onSeek = onSeek;
    const control = (name, label, act) => button(icon(name), act, { "aria-label": label, title: label });
    this.toggler = control("play", "Play", () => this.toggle());
    this.toggler.classList.add("primary");
    this.slider = html("input", { type: "range", max: this.last, "aria-label": "Position" });
    this.slider.addEventListener("input", () => this.seek(Number(this.slider.value)));
    this.counter = html("span", { class: "counter" });
    this.element = html(
      "div",
      { class: "controls" },
      html(
        "div",
        { class: "row steps" },
        control("first", "Start", () => this.seek(0)),
        control("back", "Step back", () => this.seek(this.at - 1)),
        this.toggler,
        control("forward", "Step forward", () => this.seek(this.at + 1)),
        control("last", "End", () => this.seek(this.last)),
      ),
      this.slider,
      this.counter,
      select(
        "Speed",
        SPEEDS.map((speed) => [speed, `${speed}×`]),
        this.#speed,
        (speed) => forTab.set("speed", (this.#speed = Number(speed))),
      ),
    );
    for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => this.#onKey(event), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Goes to a frame, and stops playing. */
  seek(index) {
    this.stop();
    this.#show(index);
  }

  stop() {
    this.#schedule(false);
  }

  /** Shows the present frame again. */
  refresh() {
    this.#show(this.at);
  }

  toggle() {
    const starting = this.#timer === null;
    if (starting) this.#show(this.at === this.last ? 0 : this.at + 1);
    this.#schedule(starting);
  }

  describe(position) {
    this.counter.textContent = position;
    this.slider.setAttribute("aria-valuetext", position);
  }

  #show(index) {
    this.at = Math.max(0, Math.min(this.last, index));
    this.slider.value = this.at;
    this.onSeek();
  }

  #schedule(wanted) {
    const playing = wanted && this.at < this.last;
    const advance = () => {
      this.#show(this.at + 1);
      this.#schedule(true);
    };
    clearTimeout(this.#timer);
    this.#timer = playing ? setTimeout(advance, FRAME_MS / this.#speed) : null;
    this.toggler.querySelector("path").setAttribute("d", playing ? ICONS.pause : ICONS.play);
    this.toggler.title = this.toggler.ariaLabel = playing ? "Pause" : "Play";
  }

  /** These keys do the same wherever the focus is. Enter presses a button, and up and down work a list. */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      ArrowLeft: () => this.seek(this.at - stride),
      ArrowRight: () => this.seek(this.at + stride),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
      " ": () => event.repeat || this.toggle(),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    if (event.type === "keydown") act();
  }
}
