"""What an entrant's page reuses when a ladder writes it again."""

import pytest

from tests.store.making import config_of, entry, play, store
from tourney.model import Fixture
from tourney.report.leaderboard import leaderboards
from tourney.store.public import open_public
from tourney.web.feedback import review
from tourney.web.single_file import Room


@pytest.mark.slow
def test_replays_are_made_once_and_a_profile_when_it_is_outgrown(tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)])
    played = [play(config, Fixture(id_, 0, id_, (0, 1))) for id_ in range(1, 7)]

    def reviewed(matches, earlier, room):
        with open_public(store(tmp_path / str(matches), config, played[:matches])) as reader:
            reader.reveal("ann")
            return review(reader, leaderboards(reader), room, 1, earlier)

    first = reviewed(4, None, Room(1))
    second = reviewed(5, first, Room(1))
    assert sorted(second.replays) == [1, 2, 3, 4, 5]
    assert all(second.replays[id_] is packed for id_, packed in first.replays.items())
    assert second.profiles is first.profiles
    third = reviewed(6, second, Room(1, replays=2))
    assert ([profile.overall.matches for _, profile in third.profiles.games], len(third.replays)) == ([6], 2)
