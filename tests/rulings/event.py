"""Cheap contests of the game in which the higher pick tends to win."""

import csv
import io
import json

from tests.league.picking import configure, picker
from tests.store.making import cli
from tourney.store import RunReader


def contest(picks, file="contest.yaml", **keys):
    """Write a contest of bots that always pick one number each. It needs no sandbox."""
    bots = [str(picker(f"entries/{name}", number)) for name, number in picks.items()]
    return configure(file, **{"bots": bots, "contest": True, "sandbox": False, "matches": 2, **keys})


def results(folder):
    with RunReader(folder) as reader:
        return list(reader.results())


def grades(folder):
    sheet = cli("grades", folder, "--format", "csv").stdout.lstrip("\N{BYTE ORDER MARK}")
    return {row.get("entrant", row["bot"]): row for row in csv.DictReader(io.StringIO(sheet))}


def ranks(folder):
    return {name: row["rank"] for name, row in grades(folder).items()}


def ratings(folder):
    return json.loads(cli("ratings", folder, "--format", "json").stdout)
