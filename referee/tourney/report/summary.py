"""Writes a run's ratings as plain data: the JSON of `run` and `ratings`, and its flat forms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from tourney.ratings import Method, Rating
from tourney.report.leaderboard import Leaderboard, LuckById, leaderboards, method_of
from tourney.report.rulings import ruling_json
from tourney.store import RunReader, seed_hash

Row = dict[str, Any]

CSV_COLUMNS = (
    *("name", "game", "bot", "rank", "mu", "sigma", "mu_low", "mu_high"),
    *("matches", "score", "adjusted_score", "adjusted_score_low", "adjusted_score_high"),
    *("faults", "wins", "better_than_next", "withdrawn", "thinking_ms", "left_out"),
)
POINT_KEYS = ("points", "points_low", "points_high")
_VERSION_KEYS = ("entrant", "revision", "added", "message", "retired")


def summary(reader: RunReader, method: Method | None = None, luck: LuckById | None = None) -> Row:
    """Return the JSON of `ratings`. The same matches give the same "tables", since times are under "bots"."""
    config, seed, fingerprints = reader.config, reader.public_seed, reader.fingerprints
    complete = reader.complete  # Asked first, so that a run which ends meanwhile is not shown cut short.
    rated = leaderboards(reader, method, luck)
    incidents = Counter(incident.bot for incident in reader.incidents())
    changed, rulings = reader.facts.changed, reader.catalogue.rulings
    found = {
        "run": str(reader.path),
        "name": config.name,
        "seed": None if seed is None else str(seed),
        "complete": complete,
        "matches": reader.count() if rulings else sum(len(leaderboard.ids) for leaderboard in rated),
        "planned_matches": reader.total,
        "method": method_of(reader, method),
        "version": reader.version,
        "contest": config.contest,
        "sandbox": config.sandbox,
        "seed_hash": seed_hash(config.seed) if reader.is_secret(config.seed) else None,
        "bots": [
            {
                "name": bot.name,
                "params": dict(bot.params),
                "fingerprint": fingerprints.get(bot.name),
                "incidents": incidents[index],
                "changed": bot.name in changed,
                "thinking_ms": {t.entry.name: t.thinking_ms[index] for t in rated if index in t.thinking_ms},
            }
            for index, bot in enumerate(config.bots)
        ],
        "left_out": [{"name": entry.name, "reason": entry.reason} for entry in config.left_out],
        **({"rulings": list(map(ruling_json, rulings))} if rulings else {}),
        "tables": [_table_json(leaderboard) for leaderboard in rated],
    }
    return _as_league(found, reader, rated) if reader.catalogue.is_league else found


def csv_columns(reader: RunReader) -> tuple[str, ...]:
    versions = _VERSION_KEYS if reader.catalogue.is_league else ()
    return (
        *CSV_COLUMNS,
        *versions,
        *(POINT_KEYS if any(entry.points for entry in reader.config.games) else ()),
    )


def _as_league(found: Row, reader: RunReader, rated: Sequence[Leaderboard]) -> Row:
    """Add what a league has beyond a run. It is complete when it has nothing left to play."""
    versions = {
        each.name: {key: getattr(each, key) for key in _VERSION_KEYS} for each in reader.catalogue.versions
    }
    for bot in found["bots"]:
        bot |= versions[bot["name"]]
    for table, leaderboard in zip(found["tables"], rated, strict=True):
        table["method"] = leaderboard.ratings.method
        for row, rating in zip(table["rows"], leaderboard.ratings.rows, strict=True):
            row |= versions[row["bot"]] | {"gap": rating.gap and rating.gap.state}
    runs = [
        {
            "first_id": run.first_id,
            "matches": run.matches,
            "seed_hash": run.seed_hash,
            "seed": run.seed and str(run.seed),
        }
        for run in reader.batches()
        if reader.is_secret(reader.config.seed) or run.seed_hash != seed_hash(reader.config.seed)
    ]
    return found | {
        "complete": all(leaderboard.is_played_out for leaderboard in rated),
        "planned_matches": reader.count() + sum(leaderboard.lacking or 0 for leaderboard in rated),
        "seed_hash": None,
        "schedule": reader.catalogue.schedule,
        "anchor": next(islice(versions, reader.catalogue.anchor, None), None),
        "runs": runs,
    }


def rating_rows(summary: Row) -> Iterator[Row]:
    """Yield the rows of all tables, each with the name and game of its table."""
    for table in summary["tables"]:
        for row in table["rows"]:
            yield {"name": table["name"], "game": table["game"], **row}


def csv_rows(summary: Row) -> Iterator[Row]:
    thinking_ms = {bot["name"]: bot["thinking_ms"] for bot in summary["bots"]}
    for row in rating_rows(summary):
        yield {**row, "thinking_ms": thinking_ms[row["bot"]].get(row["name"])}
    for entry in summary["left_out"]:
        yield {"bot": entry["name"], "matches": 0, "left_out": entry["reason"]}


def _table_json(leaderboard: Leaderboard) -> Row:
    entry, ratings, names = leaderboard.entry, leaderboard.ratings, leaderboard.names
    seat, disagreement = ratings.first_seat, leaderboard.disagreement
    return {
        "name": entry.name,
        "game": entry.game,
        "players": entry.players,
        "rules": {
            key: list(value) if isinstance(value, tuple) else value for key, value in entry.rules.items()
        },
        "rate": entry.rate,
        "rows": [_row_json(leaderboard, rating) for rating in ratings.rows],
        "matches": ratings.matches,
        "repeats": ratings.repeats,
        "settled": ratings.settled,
        "matches_to_settle": ratings.matches_to_settle,
        "identical": leaderboard.played_identically,
        "identical_entries": [[names[bot] for bot in group] for group in leaderboard.twins],
        "broken": [names[bot] for bot in ratings.broken],
        "groups": [[names[bot] for bot in group] for group in ratings.groups],
        "points_favour": disagreement and {"bot": names[disagreement.bot], "over": names[disagreement.other]},
        "cycles": [[names[bot] for bot in ring] for ring in ratings.cycles],
        "first_seat": seat and {"score": seat.value, "score_low": seat.low, "score_high": seat.high},
        "head_to_head": [
            {
                "bot": names[meeting.bot],
                "opponent": names[meeting.opponent],
                "wins": meeting.wins,
                "ties": meeting.ties,
                "losses": meeting.losses,
                "score": meeting.score.value,
                "score_low": meeting.score.low,
                "score_high": meeting.score.high,
                **({"points": meeting.points} if ratings.by_points else {}),
            }
            for meeting in ratings.head_to_head
        ],
    }


def _row_json(leaderboard: Leaderboard, rating: Rating) -> Row:
    ratings, adjusted = leaderboard.ratings, rating.adjusted_score
    return {
        "bot": leaderboard.names[rating.bot],
        "rank": rating.rank,
        "mu": rating.mu,
        "sigma": rating.sigma,
        "mu_low": rating.mu_low,
        "mu_high": rating.mu_high,
        "matches": rating.matches,
        "score": rating.score.value,
        "adjusted_score": adjusted and adjusted.value,
        "adjusted_score_low": adjusted and adjusted.low,
        "adjusted_score_high": adjusted and adjusted.high,
        "faults": leaderboard.faults[rating.bot],
        "wins": rating.wins,
        "better_than_next": rating.better_than_next,
        "withdrawn": rating.bot in leaderboard.withdrawn,
        **(
            {"raw_score": rating.raw_score} if ratings.graded and (ratings.predicted or rating.points) else {}
        ),
        **dict(zip(POINT_KEYS, rating.points or (), strict=False)),
    }
