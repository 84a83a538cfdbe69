// Builds elements. Strings only ever become text nodes and attribute values, so users' text stays text.

// As many as base.css has.
const SEAT_COLOURS = 8;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

export function html(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children. The keyboard's focus moves to the new element with the same data-key. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...nodes(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Scrolls a list, but not the page, so that this item is in its middle. */
export function reveal(item) {
  const list = item?.parentElement;
  list?.scrollTo(0, item.offsetTop - (list.clientHeight - item.offsetHeight) / 2);
}

export function button(label, onclick, attributes) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** Makes a labelled list to choose from; `options` are [value, text] pairs. */
export function select(label, options, value, onchoose) {
  const list = html(
    "select",
    { onchange: () => onchoose(list.value), "aria-label": label, "data-key": label },
    options.map(([key, text]) =>
      html("option", { value: key, selected: String(key) === String(value) }, text),
    ),
  );
  return html("label", { class: "field" }, html("span", null, label), list);
}

export function panel(title, ...children) {
  return html("section", { class: "panel" }, html("h2", null, title), children);
}

/** Lets a long name wrap between its parts. Names are never cut short, since they often differ last. */
export function botName(name) {
  const parts = name.split(/(?<=[_.])|(?=@)/);
  return html(
    "bdi",
    { class: "name" },
    parts.map((part, index) => [index > 0 && html("wbr"), part]),
  );
}

/** Returns the classes that give an element a seat's colour. At a large table the colours repeat. */
export function seatClass(seat) {
  return `seat-${seat % SEAT_COLOURS}`;
}

/** Puts a bot's name after its seat's number, so that the seat's colour is not the only cue. */
export function seatName(seat, name) {
  return html(
    "span",
    { class: ["seat", seatClass(seat)] },
    html("span", { class: "seat-number", title: `Seat ${seat}` }, seat),
    botName(name),
  );
}

/** Makes a piece of a board: a button if it has something to do, and else a labelled picture. */
export function piece(label, attributes, ...children) {
  const role = attributes.onclick ? { type: "button" } : { role: "img" };
  const tag = attributes.onclick ? "button" : "span";
  return html(tag, { ...role, "aria-label": label, title: label, ...attributes }, children);
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function repeat(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}
