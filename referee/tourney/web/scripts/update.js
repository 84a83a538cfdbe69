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

/** Guesses what is being read: the selection, the focus, the list of matches, or the middle of the screen. */
function beingRead() {
  const selection = getSelection();
  const inUse = [!selection.isCollapsed && selection.anchorNode.parentElement, document.activeElement];
  const used = inUse.find((element) => element?.closest?.("#home .panel") && isOnScreen(element));
  if (used || !scrollY) return used;
  const list = document.getElementById("matches");
  const box = list?.getBoundingClientRect();
  const isInView = box && (box.top < innerHeight * 0.6 || box.bottom <= innerHeight);
  return isInView ? list : document.elementFromPoint(innerWidth / 2, innerHeight / 2);
}

/** Makes a change, and then scrolls so that what is being read has not moved. */
export function keepingPlace(change) {
  const tops = new Map();
  for (let element = beingRead(); element; element = element.parentElement) {
    tops.set(element, element.getBoundingClientRect().top);
  }
  change();
  const anchor = [...tops.keys()].find((element) => element.isConnected);
  const shift = anchor ? anchor.getBoundingClientRect().top - tops.get(anchor) : 0;
  // Even a scroll by nothing would stop one that the reader has under way.
  if (Math.abs(shift) >= 0.5) scrollBy(0, shift);
}
