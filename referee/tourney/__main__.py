from tourney.cli import main

main(prog_name="tourney")
