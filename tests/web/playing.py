"""Plays as a person in the browser."""

import json

from tests.store.making import cli

REPLAY = "a:text('Watch the replay')"
# Finds the middle of what a hasty person would click next, once it is their turn; "over" after the match.
NEXT_CLICK = """async (choices) => {
  const table = document.querySelector(".table");
  for (;;) {
    if (document.querySelector(".standings")) return "over";
    const piece = choices.map((choice) => [...document.querySelectorAll(choice)].at(-1)).find(Boolean);
    const box = piece?.getBoundingClientRect();
    if (box) return [box.x + box.width / 2, box.y + box.height / 2];
    await new Promise((wake) => new MutationObserver(wake).observe(table, { childList: true }));
  }
}"""


def click_through(page, choices, most=1000):
    for _ in range(most):
        found = page.evaluate(NEXT_CLICK, choices)
        if found == "over":
            return
        page.mouse.click(*found)


def open_at_full_pace(page, address):
    page.goto(address)
    page.get_by_label("Opponents\N{RIGHT SINGLE QUOTATION MARK} pace").select_option("Instant")


def stored_match():
    [match] = map(json.loads, cli("matches", "last", "--format", "jsonl").stdout.splitlines())
    cli("verify", "last")
    return match


def shell_bot(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
    (folder / "bot.sh").write_text(script)
