// Changes a page that someone is reading, and keeps their place: scroll, selection, focus and what is open.

const keyOf = (node) => node.id || node.dataset?.key;

function counterpart(fresh, cursor) {
  const key = keyOf(fresh);
  if (!key) return cursor && !keyOf(cursor) && cursor.nodeName === fresh.nodeName ? cursor : null;
  let node = cursor;
  while (node && keyOf(node) !== key) node = node.nextSibling;
  return node;
}

function morphNode(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.attributes) {
    old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morph(old, [...fresh.childNodes]);
}

/** Makes an element's children equal to `children`, and touches only what differs. Listeners are not copied. */
export function morph(element, children) {
  let cursor = element.firstChild;
  const removeUpTo = (end) => {
    while (cursor !== end) {
      const next = cursor.nextSibling;
      cursor.remove();
      cursor = next;
    }
  };
  for (const fresh of children) {
    const old = counterpart(fresh, cursor);
    if (old) {
      removeUpTo(old);
      morphNode(old, fresh);
      cursor = old.nextSibling;
    } else {
      element.insertBefore(fresh, cursor);
    }
  }
  removeUpTo(null);
}

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Guesses what is being read: the selection, the focus, the row pointed at, the matches, or the screen's middle. */
function beingRead() {
  const selection = getSelection();
  const pointedAt = document.querySelector("#overview :is(tr, li):hover");
  const inUse = [!selection.isCollapsed && selection.anchorNode.parentElement, document.activeElement, pointedAt];
  const used = inUse.find((element) => element?.closest?.("#home .panel") && isOnScreen(element));
  if (used || !scrollY) return used;
  const list = document.getElementById("matches");
  const box = list?.getBoundingClientRect();
  const isInView = box && (box.top < innerHeight * 0.6 || box.bottom <= innerHeight);
  return isInView ? list : nearestRow() ?? document.elementFromPoint(innerWidth / 2, innerHeight / 2);
}

/** Returns the row of a table or a list that is nearest to the middle of the screen, if one is near it. */
function nearestRow() {
  const distance = (row) => Math.abs(row.getBoundingClientRect().top - innerHeight / 2);
  const rows = [...document.querySelectorAll("#overview :is(tr, li)[data-key]")];
  const near = rows.filter((row) => row.checkVisibility() && distance(row) < innerHeight / 4);
  return near.sort((one, other) => distance(one) - distance(other))[0];
}

/** Returns a selector that finds an element again after it has been replaced, if the element has a key. */
function selectorOf(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const scope = element.parentElement?.closest("[id]");
  return element.dataset.key && scope && `${selectorOf(scope)} [data-key="${CSS.escape(element.dataset.key)}"]`;
}

/** Opens whatever a row has been folded away in, now that newer rows have taken its place. */
function unfold(element) {
  for (let inner = element; inner.parentElement && !element.checkVisibility(); inner = inner.parentElement) {
    if (inner.parentElement.matches("details")) inner.parentElement.open = true;
    if (inner.matches(".folded")) inner.closest(".panel").querySelector(".unfold input").checked = true;
  }
}

/** Makes a change, and then scrolls so that what is being read has not moved. */
export function keepingPlace(change) {
  const places = [];
  for (let element = beingRead(); element; element = element.parentElement) {
    const { top } = element.getBoundingClientRect();
    if (element.checkVisibility()) places.push({ element, selector: selectorOf(element), top });
  }
  const opened = [...document.querySelectorAll("details[open][id]")].map(({ id }) => id);
  change();
  // A part that has changed places is made anew.
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  const find = ({ element, selector }) =>
    element.isConnected ? element : selector && document.querySelector(selector);
  const place = places.find(find);
  if (!place) return;
  const anchor = find(place);
  unfold(anchor);
  const shift = anchor.getBoundingClientRect().top - place.top;
  // Even a scroll by nothing would stop one that the reader has under way.
  if (Math.abs(shift) >= 0.5) scrollBy(0, shift);
}
