"""Puts Pickomino's events, moves and views into words."""

from collections.abc import Iterable, Sequence

from tourney.engine.addressing import actors
from tourney.games.pickomino.rules.dice import WORM, groups, handful
from tourney.games.pickomino.rules.moves import ROLL, TAKE
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoFailure, PickominoMove, PickominoView

_NUMBERS = ("no", "a", "two", "three", "four", "five", "six", "seven", "eight")


def describe_events(events: Sequence[PickominoEvent], names: Sequence[str], you: int | None) -> str:
    step, last, seats = events[0], events[-1], actors(names, you)
    actor = seats[step.seat]
    if step.HasField("rolled"):
        rolled = f"{actor.does('roll')} {_dice(step.rolled.dice)}"
        return f"{rolled}: nothing new to keep. {_failure(last.failed)}" if last is not step else f"{rolled}."
    move = step.moved
    keeps = f"{actor.does('keep')} {_group(move.face, move.dice)}, making {move.total},"
    if move.action == ROLL:
        return f"{keeps} and {actor.verb('go')} on."
    if move.action != TAKE:
        return f"{keeps} and {actor.verb('stop')} with nothing to take. {_failure(last.failed)}"
    tile = f"tile {move.tile} ({_worms(move.worms)})"
    if move.steals:
        return f"{keeps} and {actor.verb('steal')} {tile} from {seats[last.took.from_seat].object}."
    return f"{keeps} and {actor.verb('take')} {tile}."


def describe_move(move: PickominoMove, seat: int) -> str:
    if move.action == ROLL:
        then = "roll again"
    elif move.action == TAKE:
        then = f"{'steal' if move.steals else 'take'} {move.tile}"
    else:
        then = "stop with nothing"
    return f"keep {_group(move.face, move.dice)} and {then}"


def kind_of_move(view: PickominoView, move: PickominoMove) -> str:
    if move.action == TAKE:
        return "stealing a tile" if move.steals else "taking a tile"
    return "rolling again" if move.action == ROLL else "stopping with nothing"


def name_mistake(view: PickominoView, played: PickominoMove, better: PickominoMove) -> str:
    if played.action not in (ROLL, TAKE):
        return "giving up a turn"
    if better.steals and not played.steals:
        return "passing up a steal"
    if played.action == TAKE:
        return "stopping too early" if better.action == ROLL else "taking the wrong tile"
    if better.action != ROLL:
        return "rolling on too long"
    if better.face == WORM:
        return "passing up worms"
    return "keeping worms too early" if played.face == WORM else "keeping the wrong number"


def describe_view(view: PickominoView, names: Sequence[str]) -> str:
    lines = [f"Grill: {_tiles(view.grill) or 'empty'}"]
    if view.turned:
        lines.append(f"Face down: {_tiles(view.turned)}")
    for name, player in zip(names, view.players, strict=True):
        if player.stack:
            *buried, top = player.stack
            under = f" of {_tiles(reversed(buried))}" if buried else ""
            lines.append(f"{name} has {_worms(player.worms)}: {top} on top{under}")
        else:
            lines.append(f"{name} has no tile")
    if view.kept:
        lines.append(f"{names[view.active_seat]} has kept {_dice(view.kept)}, making {view.total}")
    if view.roll:
        lines.append(f"{names[view.active_seat]} has rolled {_dice(view.roll)}")
    return "\n".join(lines)


def features(event: PickominoEvent) -> frozenset[str]:
    if event.took.HasField("from_seat"):
        return frozenset({"steal"})
    if len(event.rolled.dice) == 1:
        return frozenset({"last die"})
    return frozenset()


def _failure(failure: PickominoFailure) -> str:
    if not failure.returned:
        return "The turn fails, with no tile to lose."
    goes_back = f"The turn fails: tile {failure.returned} goes back to the grill"
    if failure.turned == failure.returned:
        return f"{goes_back} and is turned face down."
    if failure.turned:
        return f"{goes_back}, and tile {failure.turned} is turned face down."
    return f"{goes_back}."


def _dice(faces: Iterable[int]) -> str:
    *first, last = (_group(group[0], len(group)) for group in groups[handful(faces)])
    return f"{', '.join(first)} and {last}" if first else last


def _group(face: int, count: int) -> str:
    return f"{_NUMBERS[count]} {'worm' if face == WORM else face}{'s' * (count > 1)}"


def _worms(count: int) -> str:
    return f"{count} worm{'s' * (count != 1)}"


def _tiles(tiles: Iterable[int]) -> str:
    return " ".join(map(str, tiles))
