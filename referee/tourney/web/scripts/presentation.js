// Fills the screen with a board, to show a match to a room.

// A board arranges itself by its width. Each of these is tried, and the one that covers most is kept.
const WIDTHS = [560, 700, 850, 1000, 1200, 1400];

function scaleOf(table) {
  const room = table.parentElement;
  return Math.min(room.clientWidth / table.offsetWidth, room.clientHeight / table.offsetHeight);
}

/** Scales a table to the room that its parent has. */
export function rescale(table) {
  table.style.scale = scaleOf(table);
}

/** Chooses the width at which a table covers most of its parent, and scales it. */
export function fit(table) {
  const area = (width) => {
    table.style.width = `${width}px`;
    return width * table.offsetHeight * scaleOf(table) ** 2;
  };
  const room = table.parentElement.clientWidth;
  const widths = room < WIDTHS[0] ? [room] : WIDTHS;
  const areas = widths.map(area);
  area(widths[areas.indexOf(Math.max(...areas))]);
  rescale(table);
}

/** Hides the rest of the page until `signal` is aborted. Escape calls `onLeave`. */
export function takeOverScreen(table, onLeave, signal) {
  const root = document.documentElement;
  root.classList.add("presenting");
  // A page that was opened by a link may not have the whole screen. It then fills its window.
  if (navigator.userActivation?.isActive) root.requestFullscreen?.().catch(() => null);
  const observer = new ResizeObserver(() => fit(table));
  observer.observe(table.parentElement);
  addEventListener("keydown", (event) => event.key === "Escape" && onLeave(), { signal });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || onLeave(), { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    table.removeAttribute("style");
    root.classList.remove("presenting");
    if (document.fullscreenElement) document.exitFullscreen();
  });
}
