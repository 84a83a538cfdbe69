// Keeps a served overview up to date while the run goes on.

import { html, pause } from "scripts/dom.js";
import { ask } from "scripts/source.js";
import { keepingPlace, morph } from "scripts/update.js";

const PAUSE_MS = 1000;

function parse(markup) {
  const template = html("template");
  // The markup is the server's own template, which escapes all that it is given.
  template.innerHTML = markup; // eslint-disable-line no-restricted-properties
  return [...template.content.childNodes];
}

/** Fills `element`, and calls `onChange` with the filters' choices after each change. It resolves after the first. */
export async function followRun(element, onChange) {
  const problem = html("p", { class: "notice", role: "alert" });
  let known = "";

  async function update() {
    try {
      const news = await ask("overview", { known });
      problem.remove();
      if (!news.markup) return;
      known = news.edition;
      keepingPlace(() => morph(element, parse(news.markup)));
      await onChange(news.choices);
    } catch (error) {
      problem.textContent = error.message;
      if (!problem.isConnected) element.before(problem);
    }
  }

  async function poll() {
    for (;;) {
      await pause(PAUSE_MS);
      // A page that nobody sees must not take a core from the run.
      if (!document.hidden && element.offsetParent !== null) await update();
    }
  }

  await update();
  poll();
}
