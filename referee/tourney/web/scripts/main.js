// Chooses the page that the address asks for.

import { stepBracket } from "scripts/bracket.js";
import { showChanges } from "scripts/changes.js";
import { fill, html } from "scripts/dom.js";
import { startMatchList } from "scripts/matches.js";
import { followRun } from "scripts/overview.js";
import { showPlay } from "scripts/play.js";
import { showReplay } from "scripts/replay.js";
import { pageKey, setup } from "scripts/source.js";
import { forBrowser, forTab } from "scripts/storage.js";

const home = document.getElementById("home");
const stage = document.getElementById("stage");
const homeTitle = document.title;
const matchList = setup.bots && startMatchList(document.getElementById("match-list"));
let leaving = new AbortController();
let homeScroll = 0;

/** The filter is remembered, so the address need not keep it, and would undo a later choice on a reload. */
async function showMatchesOf(bot) {
  history.replaceState(null, "", "#matches");
  await matchList.showBot(bot);
  document.getElementById("matches").scrollIntoView();
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const address = new URLSearchParams(location.hash.slice(1));
  const show = address.has("match") ? showReplay : address.has("changes") ? showChanges : setup.playing && showPlay;
  const wasHome = !home.hidden;
  if (wasHome) homeScroll = scrollY;
  home.hidden = Boolean(show);
  stage.hidden = !home.hidden;
  document.title = homeTitle;
  if (!home.hidden) {
    fill(stage);
    if (!wasHome) scrollTo(0, homeScroll);
    if (matchList && address.has("bot")) await showMatchesOf(address.get("bot"));
    return;
  }
  fill(stage, html("p", { class: "quiet", role: "status" }, "Loading…"));
  try {
    await show(stage, address, signal);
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
  forBrowser.set("theme", root.dataset.theme);
}

/** Fills the front page. That takes a while, so the browser cannot return to the reader's place by itself. */
async function startHome() {
  const key = `place ${pageKey}`;
  const isReturn = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const place = isReturn && forTab.get(key);
  const refresh = (choices) => matchList?.refresh(choices);
  const isLive = setup.served && !setup.profile_of;
  await Promise.all([refresh(), isLive && followRun(document.getElementById("overview"), refresh)]);
  if (place) {
    for (const id of place.open) document.getElementById(id)?.setAttribute("open", "");
    homeScroll = place.scroll;
    if (!home.hidden) scrollTo(0, homeScroll);
  } else if (!scrollY || location.hash === "#matches") {
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
  addEventListener("pagehide", () => {
    const open = [...home.querySelectorAll("details[open]")].map((details) => details.id);
    forTab.set(key, { scroll: home.hidden ? homeScroll : scrollY, open });
  });
}

const themeButton = document.getElementById("theme");
themeButton.hidden = false;
themeButton.addEventListener("click", switchTheme);
document.documentElement.dataset.theme = forBrowser.get("theme") ?? "";
addEventListener("hashchange", route);
addEventListener("keydown", stepBracket);
route();
if (!setup.playing) startHome();
