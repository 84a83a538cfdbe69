// The bots' own figures: those of one move, and a graph of one of them through the match.

import { fill, html, panel, seatClass, select, svg } from "scripts/dom.js";
import { figure } from "scripts/words.js";

function written(value) {
  const isExtreme = value !== 0 && Math.abs(Math.log10(Math.abs(value))) > 9;
  return isExtreme ? value.toExponential(3) : figure(value);
}

/** `metrics` are [name, value] pairs. */
export function metricList(metrics) {
  const term = ([name, value]) => html("div", null, html("dt", null, name), html("dd", null, written(value)));
  return html("dl", { class: "metric-list" }, metrics.map(term));
}

/** Gathers the points of each metric of each seat, or of one seat alone. */
function seriesOf(frames, onlySeat) {
  const found = new Map();
  for (const [index, { decision }] of frames.entries()) {
    if (!decision?.metrics || (onlySeat !== null && decision.seat !== onlySeat)) continue;
    for (const [name, value] of decision.metrics) {
      const key = `${decision.seat} ${name}`;
      if (!found.has(key)) found.set(key, { seat: decision.seat, name, points: [] });
      found.get(key).points.push({ index, value });
    }
  }
  return [...found.values()].sort((one, other) => one.seat - other.seat || one.name.localeCompare(other.name));
}

export class MetricGraph {
  element = html("div", { class: "metrics" });
  #reading = html("span");
  #cursor = html("div", { class: "cursor" }, this.#reading);
  #body = html("div", { class: "graph" });
  #series = null;
  #at = 0;

  /** `seek` gets a frame while the graph is dragged, and `onRelease` is called afterwards. */
  constructor(frames, names, seek, onRelease) {
    Object.assign(this, { frames, names, seek, onRelease, last: Math.max(1, frames.length - 1) });
  }

  /** Offers the metrics that `seenFrom` may know, or all if it is null. Those of `followed` show first. */
  show(seenFrom, followed) {
    const all = seriesOf(this.frames, seenFrom);
    this.#series = null;
    if (all.length === 0) return fill(this.element);
    const first = Math.max(0, all.findIndex(({ seat }) => seat === followed));
    const options = all.map(({ seat, name }, place) => [place, `${name} (${this.names[seat]})`]);
    const chooser = select("Metric", options, first, (place) => this.#draw(all[place]));
    fill(this.element, panel(["Metrics", chooser], this.#body));
    this.#draw(all[first]);
  }

  /** Moves the cursor to a frame. It reads the latest value up to there. */
  point(index) {
    this.#at = index;
    const latest = this.#series?.points.findLast((point) => point.index <= index);
    this.#cursor.style.setProperty("--x", index / this.last);
    this.#reading.textContent = latest ? written(latest.value) : "";
  }

  #draw(series) {
    const values = series.points.map(({ value }) => value);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    // Halves, since the difference of two huge numbers may overflow.
    const depth = (value) => (high > low ? (high / 2 - value / 2) / (high / 2 - low / 2) : 0.5);
    const places = series.points.map(({ index, value }) => `${index} ${depth(value)}`);
    const box = { viewBox: `0 0 ${this.last} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
    const curve = svg(
      "svg",
      { ...box, class: seatClass(series.seat) },
      svg("path", { class: "own", d: `M${places.join("L")}` }),
      svg("path", { class: "own dots", d: places.map((place) => `M${place}h0`).join("") }),
    );
    const scrub = (event) => {
      const { left, width } = event.currentTarget.getBoundingClientRect();
      if (event.buttons === 1) this.seek(Math.round(((event.clientX - left) / width) * this.last));
    };
    const scale = html("div", { class: "scale" }, [high, low].map((end) => html("span", null, written(end))));
    const listeners = { onpointerdown: scrub, onpointermove: scrub, onpointerup: this.onRelease };
    const plot = html("div", { class: "plot", ...listeners }, curve, this.#cursor);
    fill(this.#body, html("div", { class: "labels" }, scale), plot);
    this.#series = series;
    this.point(this.#at);
  }
}
