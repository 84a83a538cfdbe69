// Reads the frames that frames.py makes.

/** A field arrives whole, or if it is a list, perhaps as its length and the items that changed. */
function patched(view, changes) {
  const fields = Object.entries(changes).map(([name, value]) => {
    const isPatch = Array.isArray(view[name]) && !Array.isArray(value);
    return [name, isPatch ? Object.assign([...view[name]], value) : value];
  });
  return { ...view, ...Object.fromEntries(fields) };
}

/** Gives each frame whole views: it arrives with only the fields that changed. */
export function unfold(frames, views = []) {
  return frames.map((frame) => {
    const before = views[0];
    views = frame.changes.map((changes, index) => patched(views[index] ?? {}, changes));
    return { ...frame, views, before };
  });
}

/** A frame as one seat saw it, or with nothing hidden if `seat` is null. */
export function seenBy(frame, seat) {
  if (seat === null) return frame;
  const own = frame.views.length > 1 ? [frame.views[seat]] : frame.views;
  return { ...frame, ...frame.seen?.[seat], views: own };
}

/** How much of the mover's chance to win its move gave away. */
export function cost({ values, chosen }) {
  return Math.max(...values) - values[chosen];
}

/** The frame in which a move is about to be made; the last frame for a later number. */
export function frameOfMove(frames, number) {
  const found = frames.findIndex((frame) => frame.decision?.number >= number);
  return found < 0 ? frames.length - 1 : found;
}
