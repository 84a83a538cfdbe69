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
    const befores = views;
    views = frame.changes.map((changes, index) => patched(views[index] ?? {}, changes));
    return { ...frame, views, befores, before: befores[0] };
  });
}

/** Returns a frame as one seat saw it, or with nothing hidden if `seat` is null. */
export function seenBy(frame, seat) {
  if (seat === null) return frame;
  const own = frame.views.length > 1 ? seat : 0;
  return { ...frame, ...frame.seen?.[seat], views: [frame.views[own]], before: frame.befores[own] };
}

/** Returns the frame in which a move is about to be made; the last frame for a later number. */
function frameOfMove(frames, number) {
  const found = frames.findIndex((frame) => frame.decision?.number >= number);
  return found < 0 ? frames.length - 1 : found;
}

export function frameOfFault(frames, fault) {
  return frameOfMove(frames, fault.after_moves + 1);
}

/** Names a frame as its address does: it lies `step` frames after the position before `move`. */
export function momentOf(frames, index) {
  const start = frames.findLastIndex((frame, place) => place <= index && frame.decision);
  const move = frames[start]?.decision.number ?? 0;
  return index === frames.length - 1 ? { move: move + 1, step: 0 } : { move, step: index - start };
}

/** Finds the frame that `momentOf` names. A step never goes past the next move. */
export function frameAt(frames, move, step) {
  if (step < 1) return frameOfMove(frames, move);
  return Math.min((move < 1 ? -1 : frameOfMove(frames, move)) + step, frameOfMove(frames, move + 1));
}
