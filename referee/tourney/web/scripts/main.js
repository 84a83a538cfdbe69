// Chooses the page that the address asks for.

import { fill, html } from "scripts/dom.js";
import { startMatchList } from "scripts/matches.js";
import { followRun } from "scripts/overview.js";
import { showPlay } from "scripts/play.js";
import { showReplay } from "scripts/replay.js";
import { setup } from "scripts/source.js";

const home = document.getElementById("home");
const stage = document.getElementById("stage");
const homeTitle = document.title;
let leaving = new AbortController();
let homeScroll = 0;

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const address = new URLSearchParams(location.hash.slice(1));
  const replaying = address.has("match");
  const wasHome = !home.hidden;
  if (wasHome) homeScroll = scrollY;
  home.hidden = replaying || setup.playing;
  stage.hidden = !home.hidden;
  document.title = homeTitle;
  if (!home.hidden) {
    fill(stage);
    if (!wasHome) scrollTo(0, homeScroll);
    return;
  }
  fill(stage, html("p", { class: "quiet", role: "status" }, "Setting the table…"));
  try {
    await (replaying ? showReplay(stage, address, signal) : showPlay(stage, signal));
  } catch (error) {
    if (signal.aborted) return;
    fill(
      stage,
      html("p", { class: "notice", role: "alert" }, error.message),
      html("a", { href: "#" }, "Go back"),
    );
  }
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

const themeButton = document.getElementById("theme");
themeButton.hidden = false;
themeButton.addEventListener("click", switchTheme);
addEventListener("hashchange", route);
if (!setup.playing) {
  const refreshMatches = startMatchList(document.getElementById("match-list"));
  if (setup.served) followRun(document.getElementById("overview"), refreshMatches);
}
route();
