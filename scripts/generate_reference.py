"""Write the generated parts of docs/commands.md and docs/config.md.

Run `python scripts/generate_reference.py` after changing a help text or the description of a config key.
With `--check` it writes nothing, and fails if a page is stale.
"""

import inspect
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

import click
from pydantic.fields import FieldInfo

from tourney import cli
from tourney.config import field_types, forms

DOCS = Path(__file__).resolve().parent.parent / "docs"
PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
SHARED_BY = 2
"""An option that so many commands have is described only once."""
LISTED_BY_RULE = ("--game-file", "--cluster-")
"""The page says in words which commands take these options."""
WORDS_OF_A_NAME = 3
"""A sentence of at most so many words, such as "The reason.", says too little alone."""


def table(heads: list[str], rows: Iterable[Iterable[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in [heads, *rows])
    return "\n".join([head, "|---" * len(heads) + "|", *body])


def as_markdown(text: str) -> str:
    """Return a help text with the names of options set as code."""
    code_or_option = r"`[^`]*`|(?<![\w-])(--[a-z][a-z-]*)"
    return re.sub(code_or_option, lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def summary(text: str) -> str:
    """Return the first sentence of a help text, and the second if the first only names a thing."""
    sentences = re.split(r"(?<=\.)\s+", " ".join(text.split()))
    return " ".join(sentences[: 2 if len(sentences[0].split()) <= WORDS_OF_A_NAME else 1])


def subcommands(group: click.Group, prefix: str = "") -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        assert command
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from subcommands(command, f"{name} ")


def option_rows(command: click.Command) -> list[tuple[str, str]]:
    """Return the spelling and the summary of each option. Click's own wording differs between versions."""
    rows = []
    for option in command.params:
        if not isinstance(option, click.Option) or option.hidden:
            continue
        spelling = ", ".join(option.opts + option.secondary_opts)
        if isinstance(option.type, click.Choice):
            spelling += " " + "|".join(option.type.choices)
        elif not option.is_flag:
            spelling += f" {option.metavar or option.type.name.upper()}"
        text, _, default = (option.help or "").partition("[default: ")
        meaning = summary(text)
        if option.multiple:
            meaning += " Repeatable."
        if default:
            meaning += f" Default: {default.removesuffix(']')}."
        if option.required:
            meaning += " Required."
        elif option.show_default and not option.is_flag and isinstance(option.default, str | int | float):
            meaning += f" Default: {option.default}."
        rows.append((spelling, as_markdown(meaning)))
    return rows


def option_list(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"- `{spelling}`: {meaning}" for spelling, meaning in rows)


def shared_name(spelling: str, shared: list[tuple[str, str]]) -> str:
    """Return an option's first name, or its whole spelling if another shared option has that name."""
    name = spelling.split()[0]
    is_unique = sum(other.split()[0] == name for other, _ in shared) == 1
    return name.rstrip(",") if is_unique else spelling


def commands() -> str:
    named = dict(subcommands(cli.main))
    uses = Counter(row for command in named.values() for row in option_rows(command))
    shared = sorted(row for row, count in uses.items() if count >= SHARED_BY)
    links = ", ".join(f"[{name}](#{name})" for name in named if " " not in name)
    blocks = ["## Shared options", option_list(shared), "## All commands", links]
    for name, command in named.items():
        blocks.append(f"### {name}")
        if not isinstance(command, click.Group):
            arguments = command.collect_usage_pieces(click.Context(command))[1:]
            blocks.append(f"`{' '.join(['tourney', name, *arguments])}`")
        blocks.append(as_markdown(summary(command.help or "")))
        rows = option_rows(command)
        if own := [row for row in rows if row not in shared]:
            blocks.append(option_list(own))
        listed = [row for row in rows if not row[0].startswith(LISTED_BY_RULE)]
        if common := [f"`{shared_name(row[0], shared)}`" for row in listed if row in shared]:
            blocks.append(f"[Shared](#shared-options): {', '.join(common)}.")
    return "\n\n".join(blocks)


def written(value: object) -> str:
    """Return a value as it is written in a config."""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def key_meaning(field: FieldInfo) -> str:
    """Return a key's description, with its default where that is a plain value."""
    meaning, default = field.description or "", field.default
    if field.is_required():
        return f"{meaning} Required."
    if not isinstance(default, str | int | float) or default is False:
        return meaning
    if get_args(field_types.Size)[1] in field.metadata:
        default = f"{int(default) / 1e9:g}GB"
    elif any(get_args(kind)[1] in field.metadata for kind in (field_types.Time, field_types.TimeOrZero)):
        default = f"{default:g}s"
    return f"{meaning} Default: {written(default)}."


def keys(form_name: str) -> str:
    """Return the table of the keys that a form declares itself, without those that it inherits."""
    form = getattr(forms, form_name)
    own = [name for name in inspect.get_annotations(form) if name in form.model_fields]
    return table(["Key", "Meaning"], ((f"`{name}`", key_meaning(form.model_fields[name])) for name in own))


def filled(part: re.Match[str]) -> str:
    """Return a generated part anew. Its name is `commands` or that of a form."""
    start, name, end = part.groups()
    text = commands() if name == "commands" else keys(name)
    return f"{start}{text}\n\n{end}"


def main() -> None:
    for page in (DOCS / "commands.md", DOCS / "config.md"):
        present = page.read_text(encoding="utf-8")
        fresh = PART.sub(filled, present)
        if fresh == present:
            continue
        if "--check" in sys.argv:
            sys.exit(f"docs/{page.name} is stale. Run: python scripts/generate_reference.py")
        page.write_text(fresh, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
