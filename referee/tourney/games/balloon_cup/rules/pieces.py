"""Defines the cards, the cubes and the trophies.

A cube or a trophy is its colour's number, and a card is 16 * colour + value. So every heap of pieces is a
`bytes`: cheap to copy, to search and to use as a key.
"""

Colour = int
Card = int

RED, YELLOW, GREEN, BLUE, GREY, WILD = range(1, 7)
COLOURS = (RED, YELLOW, GREEN, BLUE, GREY)

VALUES = range(1, 14)
CARD_VALUES = {
    RED: tuple(VALUES),
    YELLOW: (1, 2, 3, 5, 6, 7, 8, 9, 11, 12, 13),
    GREEN: (1, 2, 4, 6, 7, 8, 10, 12, 13),
    BLUE: (1, 3, 5, 7, 9, 11, 13),
    GREY: (1, 4, 7, 10, 13),
}
TROPHY_COST = {RED: 7, YELLOW: 6, GREEN: 5, BLUE: 4, GREY: 3}

HAND_SIZE = 8
TILE_SIZES = (1, 2, 3, 4)
TROPHIES_TO_WIN = 3


def card_of(colour: Colour, value: int) -> Card:
    return 16 * colour + value


# Tables by card, which also serve `bytes.translate`.
COLOUR = bytes(card // 16 for card in range(256))
VALUE = bytes(card % 16 for card in range(256))

COLOURED_CARDS = bytes(card_of(colour, value) for colour in COLOURS for value in CARD_VALUES[colour])
EVERY_CARD = COLOURED_CARDS + bytes(card_of(WILD, value) for value in VALUES)
CUBES = COLOURED_CARDS.translate(COLOUR)

ONE = tuple(bytes((piece,)) for piece in range(256))
"""For each piece, the heap that holds only that piece."""


def total(cards: bytes) -> int:
    return sum(cards.translate(VALUE))


def joined(heap: bytes, more: bytes) -> bytes:
    return bytes(sorted(heap + more))


def without(heap: bytes, pieces: bytes | tuple[int, ...]) -> bytes:
    """Return the heap with one of each of these pieces removed, as far as it has them."""
    for piece in pieces:
        heap = heap.replace(ONE[piece], b"", 1)
    return heap
