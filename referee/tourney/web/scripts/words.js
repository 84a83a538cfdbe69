// Numbers and results in words.

export function counted(number, singular, plural = `${singular}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? singular : plural}`;
}

export function percent(share, digits = 0) {
  return `${(100 * share).toFixed(digits)}%`;
}

/** A change of a chance, in percentage points. */
export function points(change, digits = 0) {
  const size = Math.abs(100 * change).toFixed(digits);
  return Number(size) === 0 ? size : `${change < 0 ? "−" : "+"}${size}`;
}

export function duration(microseconds) {
  if (microseconds < 1e3) return `${microseconds} µs`;
  if (microseconds < 1e6) return `${Number((microseconds / 1e3).toPrecision(3))} ms`;
  return `${Number((microseconds / 1e6).toPrecision(3))} s`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function place(rank) {
  return `${rank}${["st", "nd", "rd"][rank - 1] ?? "th"}`;
}

/** Such as "greedy wins by forfeit". */
export function outcome({ bots, ranks, ending }) {
  const winners = bots.filter((_, seat) => ranks[seat] === 1);
  const how = { forfeit: " by forfeit", stalled: " in a stalled match" }[ending] ?? "";
  if (winners.length === bots.length) return `A draw${how}`;
  return `${winners.join(" and ")} ${winners.length === 1 ? "wins" : "share the win"}${how}`;
}
