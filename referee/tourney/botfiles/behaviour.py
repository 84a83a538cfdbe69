"""Gives a built-in game's judge, and `expert`, versions that follow their weights and what their code does.

Each is asked about the same few positions. The answers count towards a version only if they differ from the
answers that are recorded below. So code that is only rewritten keeps its version.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from zlib import crc32

from tourney._atomic import replacing
from tourney._files import data_home
from tourney.botfiles.hashing import content_hash, stamp
from tourney.engine import registry
from tourney.engine.base import CHANCE, OVER, Engine
from tourney.engine.chance import DealRng
from tourney.engine.state import State

# Stored versions depend on these answers, and on which positions are asked. To change a game's answers on
# purpose, record the new ones and raise its revision.
_REVISIONS = {"balloon-cup": 1, "pinata": 1, "pickomino": 0}
_RECORDED_VALUES = {"balloon-cup": 3.848711, "pinata": 1.319765, "pickomino": 4.28356}
_RECORDED_LUCK = {"balloon-cup": 7.64302, "pinata": 0.320397, "pickomino": 4.860018}
_RECORDED_CHOICES = {"balloon-cup": 386174357, "pinata": 3287598133, "pickomino": 2344645579}
_MOVES_BETWEEN_POSITIONS = 7
_POSITIONS_A_MATCH = 12

_RESOLUTION = 1e-3
"""Sums of values that are this close count as equal, since processors round differently."""
_TIE = 1e-5
_PACKAGE = Path(__file__).parents[1]


def judge_version(game: Engine) -> int:
    """Return a number that changes with the weights of a game's judge, and with how its code judges."""
    weights = game.load_judge().version
    change = _cached(_change_of_judge, game.name) if game.name in registry.BUILT_IN else ""
    return crc32(change.encode(), weights) if change else weights


def expert_hashes(games: Collection[str]) -> dict[str, str]:
    """Return, by name, what decides how `expert` plays these games: its weights, and changes of its play."""
    hashes: dict[str, str] = {}
    for game in filter(registry.BUILT_IN.__contains__, games):
        folder = _PACKAGE / "games" / _folder_name(game)
        hashes |= {f"{folder.name}/{file.name}": content_hash(file).hex() for file in folder.rglob("*.npz")}
        if change := _cached(_change_of_expert, game):
            hashes[f"play of {game}"] = change
    return hashes


def house_folder() -> Path:
    """Return the folder of the package that holds the house bots."""
    spec = find_spec("tourney_bots")
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def code_stamp() -> str:
    """Return a hash that changes whenever a file of the installed games, engine or house bots is written."""
    folders = (house_folder(), *(_PACKAGE / name for name in ("games", "engine", "sdk")))
    files = [file for top in folders for file in top.rglob("*") if file.suffix in (".py", ".npz")]
    return hashlib.sha256(ascii(list(map(stamp, files))).encode()).hexdigest()


@cache
def _cached(find_change: Callable[[Engine], str], game: str) -> str:
    """Call `find_change` once for each state of the installed code, since it takes a tenth of a second."""
    key = hashlib.sha256(ascii([find_change.__name__, game, code_stamp()]).encode()).hexdigest()
    with suppress(OSError, RuntimeError):
        return (data_home() / "behaviour" / key).read_text(encoding="ascii")
    change = find_change(registry.get(game))
    with suppress(OSError, RuntimeError):  # There may be no home folder.
        (data_home() / "behaviour").mkdir(parents=True, exist_ok=True)
        with replacing(data_home() / "behaviour" / key) as draft:
            draft.write_text(change, encoding="ascii")
    return change


def _change_of_judge(game: Engine) -> str:
    changes = (_REVISIONS[game.name], _change_of_values(game), _change_of_luck(game))
    return repr(changes) if any(changes) else ""


def _change_of_expert(game: Engine) -> str:
    from tourney.sdk import Match

    choose = import_module(f"tourney_bots.{_folder_name(game.name)}.expert").choose
    choices = []
    for seed, (state, values) in enumerate(zip(_positions(game), _choice_values(game), strict=True)):
        chosen = values[choose(game.view(state, state.to_move), Match(seed=seed))]
        # Rounding decides among moves of equal value, so the first of them stands for all.
        choices.append(next(index for index, value in enumerate(values) if abs(value - chosen) < _TIE))
    change_of_choices = crc32(repr(choices).encode()) - _RECORDED_CHOICES[game.name]
    changes = (_REVISIONS[game.name], _change_of_values(game), change_of_choices)
    return repr(changes) if any(changes) else ""


def _folder_name(game: str) -> str:
    """Return the name of a built-in game's package, in tourney and among the house bots."""
    return registry.BUILT_IN[game].partition(":")[0].rpartition(".")[2]


def _change_of_values(game: Engine) -> int:
    judge = game.load_judge()
    rows = [*_choice_values(game), *map(judge.move_scores, _positions(game))]
    values = [value for row in rows for value in row]
    return round((_weighted_sum(values) - _RECORDED_VALUES[game.name]) / _RESOLUTION)


def _change_of_luck(game: Engine) -> int:
    judge, values = game.load_judge(), list[float]()
    for state in _positions(game):
        values += [*judge.win_chances(state), *judge.move_values(state)]
        after = state.copy()
        after.play(after.legal_moves()[0])
        if after.to_move == CHANCE:
            values += judge.lucks([(after, after.draw(DealRng(0, game.name, 0)))])[0]
    return round((_weighted_sum(values) - _RECORDED_LUCK[game.name]) / _RESOLUTION)


@cache
def _choice_values(game: Engine) -> list[Sequence[float]]:
    return list(game.load_judge().choice_values(_positions(game)))


def _weighted_sum(values: list[float]) -> float:
    """Sum values with fixed random weights, so that changes to several do not cancel."""
    random = Random(0)
    return sum(value * random.uniform(-1, 1) for value in values)


@cache
def _positions(game: Engine) -> list[State]:
    """Return positions from a random match at a table of two, and from one at a table of three."""
    return [state for players in game.players[:2] for state in _from_a_match(game, players)]


def _from_a_match(game: Engine, players: int) -> Iterator[State]:
    rules = game.rules({name: option.default for name, option in game.options.items()})
    state, random, moves = game.start(rules, players), Random(players), 0
    deal = DealRng(0, game.name, 0)
    while state.to_move != OVER and moves < _MOVES_BETWEEN_POSITIONS * _POSITIONS_A_MATCH:
        if state.to_move == CHANCE:
            state.resolve(state.draw(deal))
            continue
        moves += 1
        if moves % _MOVES_BETWEEN_POSITIONS == 0:
            yield state.copy()
        state.play(random.choice(state.legal_moves()))
