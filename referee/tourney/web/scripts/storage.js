// Remembers a person's choices across reloads. Where a browser refuses storage, they last until the next one.

function store(open) {
  return {
    get(key) {
      try {
        return JSON.parse(open().getItem(key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        open().setItem(key, JSON.stringify(value));
      } catch {
        // The page works without it.
      }
    },
  };
}

export const forTab = store(() => sessionStorage);
export const forBrowser = store(() => localStorage);
