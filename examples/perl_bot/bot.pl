# A Pickomino bot on stdin and stdout. It takes the most worms that it can, and otherwise rolls on
# with the highest face.
use strict;
use warnings;
use JSON::PP;

$| = 1;    # Flush after every line.

sub worth {
    my ($move) = @_;
    return 100 * $move->{worms} + 10 * ($move->{action} eq 'PICKOMINO_ACTION_ROLL');
}

while (my $line = <STDIN>) {
    my $moves = decode_json($line)->{view}{legal_moves};
    my ($best) = sort { worth($moves->[$b]) <=> worth($moves->[$a]) or $b <=> $a } 0 .. $#$moves;
    print encode_json({index => 0 + $best, metrics => {worms => $moves->[$best]{worms}}}), "\n";
}
