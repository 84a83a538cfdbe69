// Leaves a replay for a match that the person plays on from one of its moments.

import { fill, html } from "scripts/dom.js";
import { ask, setup } from "scripts/source.js";

const DROP = "You are in the middle of another match. Drop it, and play on from here?";

// A second click must not start a second match.
let isAsking = false;

/** Shows a notice under the replay's heading, in place of the last one. */
function say(text) {
  const notice = document.getElementById("play-on") ?? html("p", { id: "play-on", class: "notice", role: "alert" });
  fill(notice, text);
  document.querySelector("#stage > .heading")?.after(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** Starts a match before a move of the match `id`, with the person in `seat`, and goes to its page. */
export async function playOn(id, move, seat) {
  if (isAsking) return;
  isAsking = true;
  const start = (drop) => ask("play-on", { id, move, seat, drop }, { method: "POST" });
  try {
    const { begun } = await start("");
    if (!begun && !(confirm(DROP) && (await start("yes")))) return;
    location.assign(setup.plays_on);
  } catch (error) {
    say(error.message);
  } finally {
    isAsking = false;
  }
}
