// The part of the address after "#" that names a moment of a replay. docs/viewer.md lists its keys.

// Browsers refuse a page that changes its address more than 100 times in 10 seconds.
const BURST = 20;
const MS_PER_WRITE = 125;

/** Returns a link to a replay. A key that is true stands alone, and one that has no value is left out. */
export function linkTo(keys) {
  const given = Object.entries(keys).filter(([, value]) => value || value === 0);
  const part = ([key, value]) => (value === true ? key : `${key}=${encodeURIComponent(value)}`);
  return `#${given.map(part).join("&")}`;
}

/** Keeps the browser's address up to date: at once, unless it has changed very often of late. */
export class AddressBar {
  #written = location.hash;
  #wanted = location.hash;
  #busyUntil = 0;
  #timer = null;

  constructor(signal) {
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get href() {
    return new URL(this.#wanted, location.href).href;
  }

  show(hash) {
    this.#wanted = hash;
    if (this.#timer !== null || hash === this.#written) return;
    const now = performance.now();
    this.#busyUntil = Math.max(this.#busyUntil, now) + MS_PER_WRITE;
    const wait = this.#busyUntil - now - BURST * MS_PER_WRITE;
    if (wait > 0) this.#timer = setTimeout(() => this.#write(), wait);
    else this.#write();
  }

  #write() {
    this.#timer = null;
    // A link has been followed, and its page is about to replace this one.
    if (location.hash !== this.#written) return;
    try {
      history.replaceState(null, "", this.#wanted);
    } catch {
      // An older Safari allows even fewer changes. The next one will catch up.
    }
    this.#written = location.hash;
  }
}
