// Keeps a served overview up to date while the run goes on.

import { ask } from "scripts/source.js";

const PAUSE_MS = 1000;

function replaceOverview(element, markup) {
  const open = [...element.querySelectorAll("details[open]")].map((details) => details.id);
  const scrolled = [...element.querySelectorAll(".scrolls")].map((part) => part.scrollLeft);
  // The markup is the server's own template, which escapes all that it is given.
  element.innerHTML = markup; // eslint-disable-line no-restricted-properties
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  element.querySelectorAll(".scrolls").forEach((part, index) => (part.scrollLeft = scrolled[index] ?? 0));
}

export async function followRun(element, onChange) {
  const trouble = document.getElementById("trouble");
  let known = "";
  for (;;) {
    try {
      // A page that nobody sees must not take a core from the run.
      const unseen = known && (document.hidden || element.offsetParent === null);
      const news = unseen ? {} : await ask("overview", { known });
      if (news.markup) {
        known = news.edition;
        replaceOverview(element, news.markup);
        onChange();
      }
      trouble.hidden = true;
    } catch (error) {
      trouble.textContent = error.message;
      trouble.hidden = false;
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}
