// How the bot plays. Each game's function returns an index into the view's LegalMoves.

package main

import (
	"fmt"
	"math"

	pb "bot/gen/tourney/v1"
)

// maxMatches is how many matches to play at once. Set it to 1 if the bot thinks by the clock.
const maxMatches = 256

// acceptsParams lets tuning give each match its own params, with no restart. Set it to false if
// the bot keeps anything that depends on them from one match to the next.
const acceptsParams = true

// playBalloonCup plays Balloon Cup and Piñata.
func playBalloonCup(view *pb.BalloonCupView, match *Match) int {
	return best(view, view.LegalMoves, balloonCupValue, match)
}

func playPickomino(view *pb.PickominoView, match *Match) int {
	return best(view, view.LegalMoves, pickominoValue, match)
}

// playCustom plays any other game, at random. view.State is what this seat may know: read it with
// json.Unmarshal. The game's options are in match.Rules.GetCustom().
func playCustom(view *CustomView, match *Match) int {
	return match.Random.IntN(len(view.LegalMoves))
}

// balloonCupValue puts high cards on our mountains and their plains, and low cards on our plains
// and their mountains.
func balloonCupValue(view *pb.BalloonCupView, move *pb.BalloonCupMove) float64 {
	switch action := move.Action.(type) {
	case *pb.BalloonCupMove_Place:
		place := action.Place
		mountain := view.Tiles[place.Tile-1].Terrain == pb.BalloonCupTerrain_BALLOON_CUP_TERRAIN_MOUNTAIN
		ours := place.Side == view.Seat
		height := float64(place.Card.Value) - 7
		if mountain == ours {
			return height
		}
		return -height
	case *pb.BalloonCupMove_Exchange:
		return float64(len(action.Exchange.Cards))
	case *pb.BalloonCupMove_Trade, *pb.BalloonCupMove_Claim:
		return 100
	default:
		return 0
	}
}

// pickominoValue takes a tile as soon as there is one. Until then it keeps dice that beat a three,
// and likes worms.
func pickominoValue(view *pb.PickominoView, move *pb.PickominoMove) float64 {
	switch move.Action {
	case pb.PickominoAction_PICKOMINO_ACTION_TAKE:
		return 100 + float64(move.Tile)
	case pb.PickominoAction_PICKOMINO_ACTION_ROLL:
		gain := float64(move.Total-view.Total) - 3*float64(move.Dice)
		if move.Face == pb.PickominoFace_PICKOMINO_FACE_WORM {
			return gain + 4
		}
		return gain
	default:
		return -100
	}
}

// best returns the index of the first move with the highest value.
func best[V, M any](view V, moves []M, valueOf func(V, M) float64, match *Match) int {
	noise := match.Number("noise", 0)
	bestIndex, bestValue := 0, math.Inf(-1)
	for index, move := range moves {
		if value := valueOf(view, move) + noise*match.Random.Float64(); value > bestValue {
			bestIndex, bestValue = index, value
		}
	}
	match.Note(fmt.Sprintf("value %.1f", bestValue))
	match.Metric("value", bestValue)
	return bestIndex
}
