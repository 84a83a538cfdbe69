from tourney.sdk import run

run(lambda view, match: match.params.get("move", 0) % len(view.legal_moves))
