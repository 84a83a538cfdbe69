// The page that shows what changed between two versions of a league.

import { linkTo } from "scripts/address.js";
import { botName, fill, html, panel, select } from "scripts/dom.js";
import { setup, source } from "scripts/source.js";

function params({ old: before, new: after, params: rows }) {
  const unset = () => html("span", { class: "quiet" }, "not set");
  const value = (text) => html("td", null, text ? html("code", null, text) : unset());
  const row = ([name, ...values]) => html("tr", null, html("th", { scope: "row" }, botName(name)), values.map(value));
  const headings = ["Param", before, after].map((text) => html("th", { scope: "col" }, botName(text)));
  const head = html("thead", null, html("tr", null, headings));
  const table = html("table", null, head, html("tbody", null, rows.map(row)));
  return rows.length > 0 && panel("Params", table);
}

function line([sign, before, after, text]) {
  return html(
    "tr",
    { class: { "-": "removed", "+": "added" }[sign] },
    html("td", { class: "wide-only" }, before),
    html("td", null, after),
    html("td", null, sign.replace("-", "−")),
    html("td", null, text),
  );
}

function file({ name, status, hunks, note }) {
  const bodies = hunks.map((hunk) => html("tbody", null, hunk.map(line)));
  return panel(
    [botName(name), html("span", { class: "tag quiet" }, status)],
    hunks.length > 0 && html("table", { class: "diff" }, bodies),
    note && html("p", { class: "quiet" }, note),
  );
}

/** A server compares any two versions. A report has each one against the one before it. */
function choosers(changes) {
  const names = (setup.served ? changes.versions : Object.keys(setup.changes)).map((name) => [name, name]);
  const open = (keys) => location.replace(linkTo(keys));
  const since = select("Since", names, changes.old, (name) => open({ changes: changes.new, since: name }));
  return [select("Version", names, changes.new, (name) => open({ changes: name })), setup.served && since];
}

export async function showChanges(stage, address, signal) {
  const changes = await source.changes(address.get("changes"), address.get("since") ?? "", signal);
  if (signal.aborted) return;
  document.title = `${changes.new} · ${document.title}`;
  const title = html(
    "div",
    null,
    html("h1", null, "Changes in ", botName(changes.new), " since ", botName(changes.old)),
    html("p", { class: "message" }, changes.message),
  );
  const remarks = changes.remarks.map((remark) => html("p", null, remark));
  const isSame = !remarks.length && !changes.params.length && !changes.files.length;
  fill(
    stage,
    html(
      "div",
      { class: "changes" },
      html("header", { class: "heading" }, title, html("div", { class: "row" }, choosers(changes))),
      params(changes),
      (isSame || remarks.length > 0) && html("section", { class: "panel" }, isSame ? "Nothing changed." : remarks),
      changes.files.map(file),
      html("a", { href: "#" }, "Back to the league"),
    ),
  );
  scrollTo(0, 0);
}
