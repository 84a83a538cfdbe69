// A match in words, a line for each frame.

import { fill, html, reveal } from "scripts/dom.js";

export class Log {
  element = html("ol", { class: "log", tabindex: 0, "aria-label": "Log" });

  /** `onChoose`, if given, gets the index of a line that is clicked. */
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.element.classList.toggle("clickable", Boolean(onChoose));
  }

  write(frames) {
    fill(this.element);
    frames.forEach((frame) => this.add(frame));
  }

  add(frame) {
    const index = this.element.children.length;
    const onclick = this.onChoose && (() => this.onChoose(index));
    this.element.append(html("li", { onclick }, frame.words.join(" ")));
  }

  point(index) {
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const line = this.element.children[index];
    line.setAttribute("aria-current", "step");
    reveal(line);
  }
}
