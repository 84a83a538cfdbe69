"""Implements the rules of play: a position, and how moves and chance change it."""

from bisect import insort
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Self

from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.engine.state import Placings
from tourney.games.balloon_cup.rules import chance, events
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    DECLINE,
    TRIPLE,
    WILD_TRADING,
    Claim,
    Decline,
    Exchange,
    Move,
    Placement,
    Rules,
    Trade,
    claims,
    exchanges,
    fits,
    placements,
    trades,
)
from tourney.games.balloon_cup.rules.pieces import (
    CUBES,
    HAND_SIZE,
    ONE,
    TROPHIES_TO_WIN,
    TROPHY_COST,
    Card,
    Colour,
    joined,
    total,
    without,
)
from tourney.games.balloon_cup.rules.tiles import (
    FLIPPED,
    MOUNTAIN,
    PLAIN,
    Tile,
    drawable_after_jam,
    supply_after_jam,
)

# What the seat to move is asked.
ENDED, TURN, AFTER_EXCHANGE, TRADE, WINNER_CLAIM, LOSER_CLAIM = range(6)

STALL_TURNS = 40


class State:
    """A position of Balloon Cup or Piñata. Lists of two are by seat, and tile N is at index N - 1."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.tiles = [Tile(1, PLAIN), Tile(2, MOUNTAIN), Tile(3, PLAIN), Tile(4, MOUNTAIN)]
        self.deck = rules.cards
        self.discards = b""
        self.bag = CUBES
        self.hands: list[list[Card]] = [[], []]
        self.shown = [b"", b""]
        # What is left of each hand since the other seat last knew all of it: at a showing or a reshuffle.
        self.known = [b"", b""]
        self.cubes = [b"", b""]
        self.trophies = [b"", b""]
        self.idle_turns = 0

        # Who is asked next, and what, once chance has filled the tiles and the hands.
        self.seat = 0
        self.phase = TURN
        self.unfilled: tuple[int, ...] = (1, 2, 3, 4)
        self.after_jam = False

        # These only name the draws of a deal.
        self.shuffles = 0
        self.cubes_drawn = [0, 0, 0, 0]

        self.to_move = CHANCE
        self.moves: Sequence[Move] = ()
        self.events: list[events.Event] = []

    def legal_moves(self) -> Sequence[Move]:
        return self.moves

    def play(self, move: Move) -> None:
        self.events.append(events.Moved(self.seat, move))
        if isinstance(move, Placement):
            self._place(move)
        elif isinstance(move, Trade):
            self._trade(*move)
        elif isinstance(move, Claim):
            self._claim(*move)
        elif isinstance(move, Decline):
            self._decline()
        else:
            self._exchange(move)
        self.go_on()

    def _place(self, place: Placement) -> None:
        card, size, side = place
        seat = self.seat
        self.hands[seat].remove(card)
        if card in self.known[seat]:
            self.known[seat] = self.known[seat].replace(ONE[card], b"", 1)
            self.shown[seat] = self.shown[seat].replace(ONE[card], b"", 1)
        self.idle_turns = 0
        tile = self.tiles[size - 1] = self.tiles[size - 1].with_card(card, side)
        if tile.room:
            self.seat, self.phase = 1 - seat, TURN
        else:
            self._score(tile)

    def _score(self, tile: Tile) -> None:
        """Score a tile. The higher sum wins a mountain, the lower a plain, and the last to place a tie."""
        first, second = totals = bytes(map(total, tile.sides))
        winner = self.seat if first == second else int((second > first) == (tile.terrain == MOUNTAIN))
        self.events.append(events.WonTile(winner, tile.size, tile.terrain, totals, tile.cubes))
        self.discards += b"".join(tile.sides)
        self.tiles[tile.size - 1] = Tile(tile.size, FLIPPED[tile.terrain])
        # The rule book refills first. Spent cubes leave the game, so the order makes no difference.
        self._gain(winner, tile.cubes)
        if self.phase != ENDED:
            self._refill((tile.size,))
            self.seat, self.phase = winner, WINNER_CLAIM if self.rules.trade == WILD_TRADING else TRADE

    def _exchange(self, cards: Exchange) -> None:
        seat = self.seat
        self._show_hand()
        self.shown[seat] = self.known[seat] = without(self.shown[seat], cards)
        self.hands[seat] = list(self.shown[seat])
        self.discards += bytes(cards)
        self.phase = AFTER_EXCHANGE

    def _show_hand(self) -> None:
        self.shown[self.seat] = self.known[self.seat] = hand = bytes(self.hands[self.seat])
        self.events.append(events.ShowedHand(self.seat, hand))

    def _trade(self, give: Colour, take: Colour) -> None:
        self.cubes[self.seat] = without(self.cubes[self.seat], ONE[give] * TRIPLE)
        self.bag = joined(without(self.bag, ONE[take]), ONE[give] * TRIPLE)
        self._gain(self.seat, ONE[take])

    def _claim(self, trophy: Colour, triples: tuple[Colour, ...]) -> None:
        self.cubes[self.seat] = without(self.cubes[self.seat], triples * TRIPLE)
        self._take_trophy(self.seat, trophy)
        if self.phase == LOSER_CLAIM:
            self.seat, self.phase = 1 - self.seat, WINNER_CLAIM

    def _decline(self) -> None:
        """Pass on spending cubes.

        After the winner's pass the loser may claim, and then it is the loser's turn.
        """
        if self.phase != LOSER_CLAIM:
            self.seat = 1 - self.seat
        self.phase = LOSER_CLAIM if self.phase == WINNER_CLAIM else TURN

    def _gain(self, seat: int, cubes: bytes) -> None:
        """Take cubes, and every trophy that they pay for, cheapest first."""
        self.cubes[seat] = joined(self.cubes[seat], cubes)
        for colour in reversed(cubes):
            affordable = self.cubes[seat].count(colour) >= TROPHY_COST[colour]
            if affordable and colour not in self.taken() and self.phase != ENDED:
                self._take_trophy(seat, colour)

    def _take_trophy(self, seat: int, colour: Colour) -> None:
        self.events.append(events.TookTrophy(seat, colour))
        self.cubes[seat] = self.cubes[seat].replace(ONE[colour], b"", TROPHY_COST[colour])
        self.trophies[seat] += ONE[colour]
        if len(self.trophies[seat]) == TROPHIES_TO_WIN:
            self.phase = ENDED

    def taken(self) -> bytes:
        """Return the trophies of both seats. Cubes of these colours are spare."""
        return self.trophies[0] + self.trophies[1]

    def deduced(self, seat: int) -> bytes:
        """Return the cards of a seat's hand that the other seat can know by counting.

        When the deck is empty, that is the whole hand. Such a card stays known after the reshuffle, until the
        seat plays it or an equal card. Nothing is deduced from the seat's choices.
        """
        if not self.deck:
            return bytes(self.hands[seat])
        known = self.known[seat]
        if self.rules.has_twins and len(self.deck) < len(self.rules.wild_values):
            # Equal cards that are too many for the deck alone must be in the hand.
            unseen = Counter(bytes(self.hands[seat]) + self.deck)
            surplus = Counter({card: count - len(self.deck) for card, count in unseen.items()})
            return bytes(sorted((Counter(known) | surplus).elements()))
        return known

    def go_on(self) -> None:
        """Find what comes next: a cube, a card, a question to a seat, or the end."""
        self.moves = ()
        if self.phase == ENDED:
            self.to_move = OVER
        elif self.unfilled:
            self.to_move = CHANCE
        elif len(self.hands[0]) + len(self.hands[1]) < 2 * HAND_SIZE:
            self.to_move = CHANCE
            if not self.deck:
                self.events.append(events.Reshuffled())
                self.known = list(map(bytes, self.hands))
                self.deck, self.discards, self.shuffles = self.discards, b"", self.shuffles + 1
        elif moves := self._turn() if self.phase in (TURN, AFTER_EXCHANGE) else self._offers():
            self.to_move, self.moves = self.seat, moves
        else:
            self.go_on()

    def _turn(self) -> Sequence[Move]:
        """Return the moves of a turn. If there are none, the position has moved on instead."""
        hand = self.hands[self.seat]
        if self.idle_turns == STALL_TURNS:
            self.phase = ENDED
        elif places := placements(hand, self.seat, self.tiles, self.rules):
            return self._with_trades(places)
        elif self.phase == AFTER_EXCHANGE:
            if len(self.shown[self.seat]) < HAND_SIZE:
                self._show_hand()
            self.idle_turns += 1
            self.seat, self.phase = 1 - self.seat, TURN
        elif self._is_jammed():
            self._clear_table()
        else:
            return self._with_trades(exchanges(hand))
        return ()

    def _with_trades(self, moves: Sequence[Move]) -> Sequence[Move]:
        if self.rules.trade == BAG_TRADING:
            cubes, taken = self.cubes[self.seat], self.taken()
            for spare in taken:
                if cubes.count(spare) >= TRIPLE:
                    return [*moves, *trades(cubes, taken, self.bag)]
        return moves

    def _offers(self) -> Sequence[Move]:
        """List what spare cubes can do after a scoring. A seat that can do nothing is not asked."""
        offers = self._with_trades(()) if self.phase == TRADE else claims(self.cubes[self.seat], self.taken())
        if offers:
            return [*offers, DECLINE]
        self._decline()
        return ()

    def _is_jammed(self) -> bool:
        off_table = (*self.hands, self.deck, self.discards)
        return not any(fits(cards, self.tiles, self.rules) for cards in off_table)

    def _clear_table(self) -> None:
        self.events.append(events.Jammed())
        for tile in self.tiles:
            self.discards += b"".join(tile.sides)
            self.bag = joined(self.bag, tile.cubes)
        self.tiles = [Tile(tile.size, tile.terrain) for tile in self.tiles]
        self.after_jam = True
        self._refill((1, 2, 3, 4))

    def _refill(self, sizes: tuple[int, ...]) -> None:
        """Queue empty tiles for cubes, smallest first. Those that the bag cannot fill leave the game."""
        supply = supply_after_jam(self.bag, self.tiles) if self.after_jam else len(self.bag)
        if sizes and supply < sizes[0]:
            self.events += map(events.RemovedTile, sizes)
            sizes = ()
        self.unfilled, self.after_jam = sizes, self.after_jam and bool(sizes)

    def drawer(self) -> int:
        """Return the seat that the next card goes to."""
        return 0 if len(self.hands[0]) < HAND_SIZE else 1

    def pool(self) -> bytes:
        """Return the pieces among which chance picks next."""
        if self.after_jam:
            return drawable_after_jam(self.bag, self.tiles)
        return self.bag if self.unfilled else self.deck

    def outcomes(self) -> list[tuple[int, float]]:
        pool = self.pool()
        size = len(pool)
        return [(piece, pool.count(piece) / size) for piece in sorted(set(pool))]

    def is_possible(self, outcome: object) -> bool:
        return isinstance(outcome, int) and outcome in tuple(self.pool())

    def draw(self, luck: DealRng) -> int:
        if self.unfilled:
            size = self.unfilled[0]
            return chance.next_cube(luck, self.pool(), size, self.cubes_drawn[size - 1])
        if self.rules.has_twins:
            return chance.next_card_among_twins(luck, self.deck, self.shuffles)
        return chance.next_card(luck, self.deck, self.shuffles, self.drawer())

    def draw_at_random(self, random: Random) -> int:
        pool = sorted(self.pool())  # The compiled rules pick in this order too.
        return pool[int(random.random() * len(pool))]

    def resolve(self, outcome: int) -> None:
        if self.unfilled:
            self._add_cube(self.unfilled[0], outcome)
        else:
            seat = self.drawer()
            self.events.append(events.DrewCard(seat, outcome))
            self.deck = self.deck.replace(ONE[outcome], b"", 1)
            insort(self.hands[seat], outcome)
        self.go_on()

    def _add_cube(self, size: int, colour: Colour) -> None:
        self.events.append(events.DrewCube(size, colour))
        self.bag = self.bag.replace(ONE[colour], b"", 1)
        self.cubes_drawn[size - 1] += 1
        tile = self.tiles[size - 1] = self.tiles[size - 1].with_cube(colour)
        if len(tile.cubes) == size:
            self._refill(self.unfilled[1:])

    def placings(self) -> Placings:
        """Rank the seats by their trophies, and then by their cubes."""
        first, second = ((len(self.trophies[seat]), len(self.cubes[seat])) for seat in (0, 1))
        ranks = (1 + (first < second), 1 + (second < first))
        return Placings(ranks, (first[0], second[0]), stalled=self.idle_turns == STALL_TURNS)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin.tiles, twin.cubes_drawn = self.tiles[:], self.cubes_drawn[:]
        twin.hands, twin.shown = [self.hands[0][:], self.hands[1][:]], self.shown[:]
        twin.known, twin.cubes, twin.trophies = self.known[:], self.cubes[:], self.trophies[:]
        twin.events = []
        return twin
