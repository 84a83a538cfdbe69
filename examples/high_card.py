"""A game with all that `tourney.game` offers: chance, hidden cards, a picture, a value function and a bot."""

from math import exp
from random import Random
from typing import Any, Self

from tourney.game import CHANCE, OVER, Game


def greedy(view: Any) -> Any:
    """Spend high cards on large prizes, and low cards on small ones."""
    return view.legal_moves[-1 if view.state["prize"] > 2 else 0]


class HighCard(Game):
    """Each player is dealt a secret hand from a deck that has the cards 1 to 9 three times.

    In each round a die names a prize of 1 to 4 points, and everyone plays one card face down. The highest
    card takes the prize, and equal cards share it. When the hands are empty, most points wins.
    """

    name = "high-card"
    players = range(3, 6)
    options = {"hand": 4}
    bots = {"greedy": greedy}

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        self.deck = sorted([*range(1, 10)] * 3)
        if not 0 < options["hand"] * players <= len(self.deck):
            raise ValueError(f"the deck cannot give {players} hands of {options['hand']} cards")
        self.to_deal = options["hand"] * players
        self.hands: list[list[int]] = [[] for _ in range(players)]
        self.points = [0.0] * players
        self.prize = 0
        self.face_down: list[int] = []
        self.rounds: list[list[int]] = []

    def to_move(self) -> int:
        if self.prize:
            return len(self.face_down)
        return CHANCE if self.to_deal or self.hands[0] else OVER

    def legal_moves(self) -> list[int]:
        return sorted(set(self.hands[self.to_move()]))

    def outcomes(self) -> list[tuple[int, int]]:
        if self.to_deal:
            return [(card, self.deck.count(card)) for card in sorted(set(self.deck))]
        return [(prize, 1) for prize in range(1, 5)]

    def next_to_get_a_card(self) -> int:
        return -self.to_deal % len(self.hands)

    def play(self, step: int) -> None:
        if self.to_deal:
            self.deck.remove(step)
            self.hands[self.next_to_get_a_card()].append(step)
            self.to_deal -= 1
        elif not self.prize:
            self.prize = step
        else:
            self.hands[self.to_move()].remove(step)
            self.face_down.append(step)
            if len(self.face_down) == len(self.hands):
                self.turn_over()

    def turn_over(self) -> None:
        best = [seat for seat, card in enumerate(self.face_down) if card == max(self.face_down)]
        for seat in best:
            # A sixtieth divides evenly among any number of seats, so equal scores stay equal.
            self.points[seat] = round(60 * (self.points[seat] + self.prize / len(best))) / 60
        self.rounds.append(self.face_down)
        self.prize, self.face_down = 0, []

    def view(self, seat: int) -> dict[str, Any]:
        return {
            "seat": seat,
            "hand": sorted(self.hands[seat]),
            "prize": self.prize,
            "face_down": len(self.face_down),
            "points": self.points,
            "rounds": self.rounds,
        }

    def scores(self) -> list[float]:
        return self.points

    def seen(self, step: int, seat: int) -> int | str | None:
        if self.to_deal:
            return step if seat == self.next_to_get_a_card() else None
        return step if self.to_move() in (CHANCE, seat) else "a card face down"

    def describe(self, step: int) -> str:
        if self.to_deal:
            return f"seat {self.next_to_get_a_card()} gets the {step}"
        return f"play the {step}" if self.prize else f"the prize is {step}"

    def draw(self, view: dict[str, Any]) -> str:
        def card(column: int, y: int, face: object, colour: str) -> str:
            box = f'<rect x="{114 + 42 * column}" y="{y}" width="36" height="50" rx="5" fill="{colour}"/>'
            return f'{box}<text x="{132 + 42 * column}" y="{y + 32}" text-anchor="middle">{face}</text>'

        points = ", ".join(f"{points:.3g}" for points in view["points"])
        parts = [f'<text x="10" y="24" fill="white">Prize: {view["prize"]}. Points: {points}</text>']
        rows = {
            "Last round": (view["rounds"][-1] if view["rounds"] else [], "#cde"),
            "Face down": ([""] * view["face_down"], "#c96"),
            "Hand": (view["hand"], "white"),
        }
        for y, (label, (faces, colour)) in zip((38, 96, 154), rows.items(), strict=True):
            parts.append(f'<text x="10" y="{y + 32}" fill="white">{label}</text>')
            parts += [card(column, y, face, colour) for column, face in enumerate(faces)]
        felt = '<rect width="500" height="214" rx="8" fill="#275"/>'
        return (
            f'<svg viewBox="0 0 500 214" font-family="sans-serif" font-size="18">{felt}{"".join(parts)}</svg>'
        )

    def win_chances(self) -> list[float]:
        """A rough guess: a seat is as strong as its points, and what its cards can still take."""
        strengths = [
            points + sum(2.5 * (card / 9.5) ** (len(self.hands) - 1) for card in hand)
            for points, hand in zip(self.points, self.hands, strict=True)
        ]
        for seat, card in enumerate(self.face_down):
            strengths[seat] += self.prize * (card / 9.5) ** (len(self.hands) - 1)
        for seat in range(len(self.face_down), len(self.hands) * bool(self.prize)):
            strengths[seat] += (self.prize - 2.5) / len(self.hands)
        weights = [exp(0.7 * strength) for strength in strengths]
        return [weight / sum(weights) for weight in weights]

    def sample(self, view: dict[str, Any], random: Random) -> Self:
        self.to_deal, self.prize, self.points, self.rounds = 0, view["prize"], view["points"], view["rounds"]
        for card in view["hand"] + [card for cards in self.rounds for card in cards]:
            self.deck.remove(card)
        random.shuffle(self.deck)
        self.hands = [
            [self.deck.pop() for _ in view["hand"]] if seat != view["seat"] else view["hand"]
            for seat in range(len(self.hands))
        ]
        self.face_down = [hand.pop() for hand in self.hands[: view["face_down"]]]
        return self
