"""Knockouts and Swiss rounds, with rulings at any moment, on made-up results."""

from dataclasses import dataclass, field, replace
from random import Random

import pytest

from tests.schedule.planning import config_of, lowest_wins, swiss
from tourney.config import Config, Schedule
from tourney.schedule import plan
from tourney.schedule.timeline import Timeline
from tourney.store.catalogue import Catalogue
from tourney.store.rulings import Ruling

KNOCKOUT = Schedule("knockout")


@dataclass
class Run:
    config: Config
    catalogue: Catalogue = None
    stored: dict = field(default_factory=dict)

    def __post_init__(self):
        self.catalogue = Catalogue.of_run(self.config, {})

    def results(self):
        return (self.stored[id_] for id_ in sorted(self.stored))

    def play(self, outcome=lowest_wins, most=10**9):
        """Resume the run, and check that it finds all stored matches as they were played."""
        timeline = Timeline(self)

        def fixtures():
            yield from timeline.added
            for round_ in timeline.rounds():
                yield from (each for table in round_.tables(range(round_.steps)) for each in table)

        for fixture in fixtures():
            if fixture.id in self.stored:
                assert self.stored[fixture.id][:4] == fixture[:4]
            elif (most := most - 1) < 0:
                assert Timeline(self).follow().total > len(self.stored)
                return self
            else:
                self.stored[fixture.id] = outcome(fixture)
        assert sorted(self.stored) == list(range(1, timeline.total + 1))
        assert Timeline(self).follow().total == timeline.total == timeline.likely_total
        return self

    def rule(self, kind, entrant="", voided=()):
        rulings = self.catalogue.rulings
        after = max([0, *self.stored, *(each.after + len(each.added) for each in rulings)])
        added = tuple(self.stored[i].fixture._replace(id=n) for n, i in enumerate(voided, after + 1))
        ruling = Ruling(kind, "", "", entrant, tuple(voided), after, added)
        self.catalogue = replace(self.catalogue, rulings=(*rulings, ruling))
        return self

    def bracket(self):
        return [[(*tie.bots, tie.winner) for tie in ties] for ties in Timeline(self).follow().bracket.rounds]


def first_seat_wins(fixture):
    return lowest_wins(fixture)._replace(ranks=(1, 2))


def highest_wins(fixture):
    result = lowest_wins(fixture)
    return result._replace(ranks=result.ranks[::-1])


def test_the_best_seeds_get_the_byes_and_meet_last():
    run = Run(config_of(6, 2, schedule=KNOCKOUT, matches=3)).play()
    assert run.bracket() == [
        [(0, None, 0), (3, 4, 3), (1, None, 1), (2, 5, 2)],
        [(0, 3, 0), (1, 2, 1)],
        [(0, 1, 0)],
    ]
    assert len(run.stored) == 5 * 4


def test_a_level_tie_gets_at_most_as_many_matches_again_and_then_goes_to_the_higher_seed():
    run = Run(config_of(2, 2, schedule=KNOCKOUT, matches=6)).play(first_seat_wins)
    assert (len(run.stored), run.bracket()) == (12, [[(0, 1, 0)]])
    assert len({each.deal for each in run.results()}) == 6
    run = Run(config_of(2, 2, schedule=KNOCKOUT, matches=6)).play(first_seat_wins, 8).play(highest_wins)
    assert (len(run.stored), run.bracket()) == (10, [[(0, 1, 1)]])


def test_a_knockout_expects_no_level_tie_until_one_comes():
    config = config_of(6, 2, schedule=KNOCKOUT, matches=4)
    assert (plan(config).likely_total, plan(config).total) == (20, 40)
    assert {Timeline(Run(config).play(most=played)).follow().likely_total for played in range(21)} == {20}
    assert Timeline(Run(config).play(first_seat_wins, 8)).follow().likely_total == 24


def test_a_replacement_can_turn_a_tie_but_not_once_the_next_round_has_begun():
    config = config_of(4, 2, schedule=KNOCKOUT)
    in_time = Run(config).play(most=4).rule("void", voided=(1, 2)).play(highest_wins)
    assert in_time.bracket()[1] == [(3, 1, 3)]
    too_late = Run(config).play(most=5).rule("void", voided=(1, 2)).play(highest_wins)
    assert too_late.bracket()[1][0][:2] == (0, 1)


def test_a_banned_bots_opponent_goes_on():
    run = Run(config_of(4, 2, schedule=KNOCKOUT)).play(most=4).rule("ban", "b0").play()
    assert run.bracket() == [[(0, 3, 3), (1, 2, 1)], [(3, 1, 1)]]


def test_later_swiss_rounds_leave_a_banned_bot_out():
    run = Run(config_of(7, 2, schedule=swiss(3))).play(most=8).rule("ban", "b0").play()
    assert len(run.stored) == 8 + 6 + 6
    assert all(0 not in each.bots for each in run.results() if each.id > 8)


@pytest.mark.parametrize("schedule", [KNOCKOUT, swiss(4), Schedule()])
def test_no_played_round_is_paired_anew_whatever_is_ruled_and_when(schedule):
    for seed in range(25):
        random = Random(seed)
        bots = random.randint(2, 9)
        run = Run(config_of(bots, 2, schedule=schedule, matches=4, contest=bool(seed % 2)))

        def by_chance(fixture, random=random):
            return random.choice([first_seat_wins, highest_wins])(fixture)

        for _ in range(5):
            run.play(by_chance, random.randint(1, 12))
            bot = random.randrange(bots)
            if random.random() < 0.5:
                run.rule("unban" if bot in run.catalogue.banned() else "ban", f"b{bot}")
            else:
                run.rule("void", voided=random.sample(sorted(run.stored), 1))
        run.play(by_chance).play()
