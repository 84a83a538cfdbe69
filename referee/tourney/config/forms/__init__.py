"""Defines the keys of a config and of a bot.yaml, as pydantic models. They also give the JSON Schema.

To add a key, add a field to its form. The value reaches the field of the same name in model.py, if any.
"""

from tourney.config.forms.bot import HOUSE_BOTS, MAX_BOTS, BotForm, LimitsForm, ListedBotForm
from tourney.config.forms.game import GameForm
from tourney.config.forms.schedule import ScheduleForm
from tourney.config.forms.tournament import ANY_LOOPBACK_PORT, ConfigForm, LeagueForm, ListenForm

__all__ = [
    "ANY_LOOPBACK_PORT",
    "HOUSE_BOTS",
    "MAX_BOTS",
    "BotForm",
    "ConfigForm",
    "GameForm",
    "LeagueForm",
    "LimitsForm",
    "ListedBotForm",
    "ListenForm",
    "ScheduleForm",
]
