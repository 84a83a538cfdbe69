// Numbers in words.

/** Writes a count or a score, which need not be whole. */
export function figure(number) {
  return number.toLocaleString("en", Number.isInteger(number) ? {} : { maximumSignificantDigits: 7 });
}

export function counted(number, singular, plural = `${singular}s`) {
  return `${figure(number)} ${number === 1 ? singular : plural}`;
}

export function percent(share, digits = 0) {
  return `${(100 * share).toFixed(digits)}%`;
}

/** Writes a change of a chance with its sign, as `tourney log` does. */
export function change(share, digits = 0) {
  const size = percent(Math.abs(share), digits);
  return Number.parseFloat(size) === 0 ? size : `${share < 0 ? "−" : "+"}${size}`;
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
  const kind = new Intl.PluralRules("en", { type: "ordinal" }).select(rank);
  return `${rank}${{ one: "st", two: "nd", few: "rd" }[kind] ?? "th"}`;
}

export function listed(items) {
  return new Intl.ListFormat("en-GB").format(items);
}
