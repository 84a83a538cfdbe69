// A match in words, a line for each frame.

import { fill, html, reveal } from "scripts/dom.js";

// A match that opens with more steps than this is being dealt, which the board shows better than words.
const LONGEST_OPENING = 3;

/** Tells a frame, and then the `faults` that happened in it. A sentence that repeats is said once. */
export function told({ words, before }, faults = []) {
  const runs = [];
  const isSetUp = !before && (!words.length || words.length > LONGEST_OPENING);
  for (const sentence of isSetUp ? ["The table is set."] : words) {
    if (runs.at(-1)?.sentence === sentence) runs.at(-1).times += 1;
    else runs.push({ sentence, times: 1 });
  }
  const once = ({ sentence, times }) => (times > 1 ? `${sentence.replace(/\.$/, "")} (${times} times).` : sentence);
  return [runs.map(once).join(" "), faults.map((fault) => [" ", html("strong", { class: "fault" }, fault)])];
}

export class Log {
  element = html("ol", { class: "log", tabindex: 0, "aria-label": "Log" });

  /** `onChoose`, if given, gets the index of a line that is clicked. */
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.element.classList.toggle("clickable", Boolean(onChoose));
  }

  write(lines) {
    fill(this.element);
    lines.forEach((line) => this.add(line));
  }

  add(line) {
    const index = this.element.children.length;
    const onclick = this.onChoose && (() => this.onChoose(index));
    this.element.append(html("li", { onclick }, line));
  }

  point(index) {
    this.element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const line = this.element.children[index];
    line.setAttribute("aria-current", "step");
    reveal(line);
  }
}
