#!/bin/sh
# Made the folders in kept/format-2-folders, with the last tourney of format 2 on the PATH. Never remake them.
# Beside each folder, NAME.matches.jsonl and NAME.ratings.json hold what that tourney showed of it, and
# NAME.longer.jsonl holds the matches of a copy that it went on playing.
set -eu
kept=$(cd "$(dirname "$0")" && pwd)/kept/format-2-folders
# A folder holds the paths of its bots, so all are made in a place that is the same everywhere.
mkdir /tmp/tourney && cd /tmp/tourney
trap 'rm -rf /tmp/tourney' EXIT
export XDG_DATA_HOME=/tmp/tourney/.data

bot() {
  mkdir -p "$1"
  printf 'protocol: stdio\ncommand: sh bot.sh\n' > "$1/bot.yaml"
  printf 'while read -r line; do %s; done\n' "$2" > "$1/bot.sh"
}
bot first 'echo 0'
bot slow 'sleep 0.002; echo 0'
bot dud 'echo 99'

spiel='games: [openspiel:tic_tac_toe, openspiel:kuhn_poker, {game: openspiel:quoridor, rules: {board_size: 5, wall_count: 0}}]'
common='workers: 1\nlimits: {move: 60s, faults_in_a_row: 3}\nluck: false\n'
config() { printf "%b\n$common" "$1" > config.yaml; }
longer() { name=$1; shift; cp -r "$name" copy; tourney "$@"; tourney matches copy --format jsonl > "$name.longer.jsonl"; rm -rf copy; }

config "$spiel\nbots: [random, first]\nmatches: 4\nseed: 1"
tourney run config.yaml --out openspiel-run
longer openspiel-run resume copy --matches 6
config "$spiel\nbots: [random, first]\nmatches: 4\nseed: 1\nschedule: round-robin"
tourney league new openspiel-league --config config.yaml
tourney league play openspiel-league
sed -i 's/matches: 4/matches: 6/' openspiel-league/league.yaml
longer openspiel-league league play copy

config 'games: pickomino\nbots: [random, first]\nmatches: 4\nseed: 1\nsandbox: true'
tourney run config.yaml --out sandboxed-run
tourney league new sandboxed-league --config config.yaml
tourney league add sandboxed-league slow --max-matches 4

# Kills a league in its second batch, when that has some matches and lacks others.
killed() {
  tourney league new "$1" --config config.yaml
  tourney league play "$1" --matches 2
  python - "$1" <<'PY'
import subprocess, sys, tourney
with subprocess.Popen(["tourney", "league", "play", sys.argv[1]]) as player:
    while player.poll() is None:
        try:
            if 3 <= len(tourney.open_run(f"{sys.argv[1]}/playing").matches()) < 8:
                player.kill()
        except tourney.TourneyError:
            pass
PY
  tourney matches "$1/playing" --format jsonl > "$1.playing.jsonl"
}
config 'games: pickomino\nbots: [dud, random, slow]\nmatches: 8\nseed: 1\nschedule: round-robin'
killed killed-league
config 'games: pickomino\nbots: [random, slow]\nmatches: 12\nschedule: round-robin\ncontest: true'
killed killed-contest

for name in openspiel-run openspiel-league sandboxed-run sandboxed-league killed-league killed-contest; do
  tourney matches $name --format jsonl > $name.matches.jsonl
  tourney ratings $name --format json > $name.ratings.json
done
rm -rf config.yaml runs .data ./*/output ./*/bots/.work ./*/bots/.built
cp -r . "$kept"
