"""Estimates win chances in Pickomino.

A network judges positions between turns, and a solver plays a turn exactly.

The network reads the grill, the stacks, the order of play and the options. It estimates two things for each
seat: its chance to win if everyone plays to win, and its share of opponents beaten if everyone plays for
that. At a table of two these are the same. Such tables have one network, and larger tables another.
scripts/fit_pickomino.py fits both by seeded self-play, with TD(lambda) over whole turns.

Within a turn, the network values every way in which the turn can end. An ending that finishes the match has
its true value. The luck of a roll is the share after it minus the share before it. The solver computes the
share before as the mean of the shares after, so luck averages exactly zero, whoever is playing. At a large
table, luck explains less of the results of bots that risk a safe second place for a chance to win.
"""
