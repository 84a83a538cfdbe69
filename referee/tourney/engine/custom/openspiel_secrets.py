"""Keeps what is hidden in OpenSpiel's games out of a seat's view.

A view holds the strings that OpenSpiel makes for the seat, and in some games those say too much. So a game
with hidden information plays only if it is in `CHECKED`. To add one, read the code of its strings, and run
tests/game/test_openspiel_secrets.py, which compares them with the game's tensors.
"""

import re
from collections.abc import Callable
from typing import Any

CHECKED = {
    *("bargaining", "battleship", "bridge", "coin_game", "colored_trails", "coordinated_mp", "crazy_eights"),
    *("cribbage", "dark_chess", "dark_hex", "dark_hex_ir", "dou_dizhu", "euchre", "first_sealed_auction"),
    *("gin_rummy", "go_fish", "hearts", "kriegspiel", "kuhn_poker", "latent_ttt", "leduc_poker"),
    *("lewis_signaling", "liars_dice", "liars_dice_ir", "oh_hell", "phantom_go", "phantom_ttt"),
    *("phantom_ttt_ir", "rbc", "repeated_leduc_poker", "repeated_poker", "sheriff", "skat"),
    *("social_deduction", "spades", "tiny_bridge_4p", "trade_comm", "universal_poker"),
}


def masked(game: str, text: str, state: Any, seat: int) -> str:
    """Return one of OpenSpiel's strings for a seat, without what the seat may not know."""
    return _MASKS[game](text, state, seat) if game in _MASKS else text


def _hide_other_hands(text: str, state: Any, seat: int) -> str:
    """Replace the other seats' cards with `?`. OpenSpiel lists them between hands, even after a fold."""

    def hide(found: re.Match[str]) -> str:
        public, *private = found[2].split()
        return found[1] + " ".join(
            [public, *(card if at == seat else "?" for at, card in enumerate(private))]
        )

    return re.sub(r"(?m)^(Cards \(.*\): )(.*)$", hide, text)


def _hide_drawn_ranks(text: str, state: Any, seat: int) -> str:
    """Replace the rank that another seat drew with `?`. OpenSpiel tells a draw as a question to seat -3."""
    return re.sub(r"(?m)^(\d+ asked -\d+ for )\d+", r"\1?", text)


def _hide_number_of_tries(text: str, state: Any, seat: int) -> str:
    """Replace the count of both seats' tries with `?`, unless the rules reveal it."""
    if state.get_game().get_parameters()["obstype"] == "reveal-numturns":
        return text
    return re.sub(r"(?m)^\d+$", "?", text)


def _hide_from_all_but_the_mover(text: str, state: Any, seat: int) -> str:
    """Return the text only to the seat to move. OpenSpiel gives every seat the mover's information set."""
    return text if seat == state.current_player() or state.is_terminal() else ""


_MASKS: dict[str, Callable[[str, Any, int], str]] = {
    "repeated_leduc_poker": _hide_other_hands,
    "go_fish": _hide_drawn_ranks,
    "dark_hex": _hide_number_of_tries,
    "efg_game": _hide_from_all_but_the_mover,
}
