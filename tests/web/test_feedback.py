"""What an entrant's page reuses when a ladder writes it again."""

from dataclasses import replace

import pytest

from tests.store.making import config_of, entry, play, store
from tests.web.helpers import setup_of
from tourney.model import Fixture
from tourney.report.leaderboard import leaderboards
from tourney.store.public import open_public
from tourney.web.feedback import NO_REVIEW, review
from tourney.web.single_file import Room
from tourney.web.site import Site


@pytest.mark.slow
def test_replays_are_made_once_and_a_profile_when_it_is_outgrown(tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)])
    played = [play(config, Fixture(id_, 0, id_, (0, 1))) for id_ in range(1, 7)]

    def reviewed(matches, earlier, room):
        with open_public(store(tmp_path / str(matches), config, played[:matches])) as reader:
            reader.reveal("ann")
            return review(reader, leaderboards(reader), room, 1, earlier)

    first = reviewed(4, NO_REVIEW, Room(1))
    second = reviewed(5, first, Room(1))
    assert sorted(second.replays) == [1, 2, 3, 4, 5]
    assert all(second.replays[id_] is packed for id_, packed in first.replays.items())
    assert second.profiles is first.profiles
    third = reviewed(6, second, Room(1, replays=2))
    assert ([profile.overall.matches for _, profile in third.profiles.games], len(third.replays)) == ([6], 2)


@pytest.mark.slow
def test_a_hurried_site_writes_every_page_and_reviews_in_turn(tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)])
    config = replace(config, bots=tuple(replace(bot, house=None, remote=True) for bot in config.bots))
    run = store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)))])
    site = Site(run, tmp_path / "site", Room(1), 1)
    for replays in ([0, 1], [1, 1]):
        site.write(seconds=0)
        pages = [setup_of(page.read_text()) for page in tmp_path.glob("site/private/" + "?" * 32 + ".html")]
        assert [len(page["matches"]) for page in pages] == [1, 1]
        assert sorted(len(page["replays"]) for page in pages) == replays
