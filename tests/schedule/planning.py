"""Makes configs without reading any, and lists their fixtures."""

from tourney.config import Bot, Config, GameEntry, Schedule
from tourney.model import Result
from tourney.schedule import plan


def config_of(bots, *sizes, schedule=Schedule(), matches=2, seed=1, **keys):  # noqa: B008
    """Bots called b0, b1 and so on, and a game entry for each table size."""
    games = tuple(GameEntry(f"g{index}", "pickomino", size, {}) for index, size in enumerate(sizes))
    names = tuple(entry.name for entry in games)
    field = tuple(Bot(f"b{index}", house="random", games=names) for index in range(bots))
    return Config("test", games, field, seed, schedule, matches, **keys)


def sample(matches_per_bot):
    return Schedule("sample", matches_per_bot=matches_per_bot)


def swiss(rounds):
    return Schedule("swiss", rounds=rounds)


def lowest_wins(fixture):
    ranks = tuple(sorted(fixture.bots).index(bot) + 1 for bot in fixture.bots)
    zeros = (0,) * len(ranks)
    return Result(*fixture[:4], ranks, zeros, zeros, zeros, "finished")


def rounds_of(config, block=10**9):
    """Each round's fixtures in id order, taken in blocks of so many steps."""
    planned, rounds = plan(config), []
    for number in range(planned.rounds):
        round = planned.round(number, (lowest_wins(fixture) for earlier in rounds for fixture in earlier))
        fixtures = []
        for start in range(0, round.steps, block):
            steps = range(start, start + block)
            tables = list(round.tables(steps))
            keys = [{(fixture.game, frozenset(fixture.bots)) for fixture in table} for table in tables]
            assert len(set().union(*keys)) == sum(map(len, keys)) == len(tables) > 0
            taken = sorted(fixture for table in tables for fixture in table)
            assert [fixture.id for fixture in taken] == list(round.ids(steps))
            fixtures += taken
        rounds.append(fixtures)
    return rounds


def fixtures_of(config, block=10**9):
    return [fixture for round in rounds_of(config, block) for fixture in round]
