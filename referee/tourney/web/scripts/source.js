// Where the data comes from: a report holds it, and a served page asks its server.

export const setup = JSON.parse(document.getElementById("setup").textContent);

const GONE = "tourney no longer answers. Start it again in the terminal.";

/** Asks the page's own server. `options` are those of `fetch`. */
export async function ask(path, query, options) {
  const response = await fetch(`data/${path}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function fits(row, { name, bot, only }) {
  const seat = row.bots.indexOf(bot);
  if ((name && row.name !== name) || (bot && seat < 0)) return false;
  if (only === "lost") return row.ranks[seat] > 1;
  if (only === "faults") return row.faults.length > 0;
  if (only === "replays") return row.id in setup.replays;
  return true;
}

const embedded = {
  async matches({ from, ...filter }) {
    const rows = setup.matches.filter((row) => row.id >= from && fits(row, filter));
    return { rows: rows.slice(0, setup.page_size), next: rows[setup.page_size]?.id ?? null };
  },

  hasReplay: (id) => id in setup.replays,

  async replay(id) {
    if (!this.hasReplay(id)) {
      throw new Error(
        `This report holds no replay of match ${id}. "tourney view" shows every match of a run.`,
      );
    }
    const bytes = Uint8Array.from(atob(setup.replays[id]), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  },
};

const served = {
  matches: (filter) => ask("matches", filter),
  hasReplay: () => true,
  replay: (id) => ask("replay", { id }),
};

export const source = setup.served ? served : embedded;

/** The module that draws a game. Its `draw` is described in docs/viewer.md. */
export function loadBoard(field) {
  return import(`boards/${field}/board.js`);
}
