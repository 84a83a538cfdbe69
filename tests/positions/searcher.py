"""A search bot whose moves depend on its seed, its params, its events and all its earlier turns."""

from tourney.sdk import run, sample


class Searcher:
    def __init__(self):
        self.turns = 0

    def choose(self, view, match):
        self.turns += 1
        tried = [match.random.randrange(len(view.legal_moves)) for _ in range(match.params["tries"])]
        depth = 1 + (self.turns + len(match.events)) % 3
        match.note(f"turn {self.turns}")
        match.metric("depth", depth)
        return max(tried, key=lambda index: self.points_after(view, index, depth, match))

    def points_after(self, view, index, depth, match):
        position = sample(view, match.random)
        position.play(index)
        for _ in range(depth):
            if position.to_move is not None:
                position.play(match.random.randrange(position.legal_move_count()))
        return position.result().scores[match.seat]


if __name__ == "__main__":
    run(Searcher, events=True)
