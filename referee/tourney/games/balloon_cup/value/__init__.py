"""Estimates win chances in Balloon Cup. A position becomes a row, then features, which a network weighs.

The chances are those of two seats that play like `expert`. The same networks serve Piñata and all options.

A network judges each tile, from the lead and from the best cards that each hand and the deck can still add.
It then judges the race for each trophy, and then the match. A finished match has its true value.

The *open* network sees both hands. It gives luck, a replay's graph, and the SDK's `win_chances` and
`move_values`. The *blind* network sees one seat's view. It chooses the moves of the self-play to which
scripts/fit_balloon_cup fits both.

A choice is valued by the open network's mean over eight guesses at the other hand. The blind network's value
is mixed in to steady it. That gives a move's cost, and the play of `expert`. The guesses depend only on the
seat's view, and each holds the view's `deduced` cards. A review makes guesses only for the played move and
for the blind network's best moves. It values the other moves by the blind network alone.

The luck of a draw is the value with the card or cube that came, minus the mean value over the true deck or
bag. If the other seat places next, both are taken after that placement, which shows better what the card is
worth. That seat chose without seeing the card, so luck still averages exactly zero, whoever is playing.
"""
