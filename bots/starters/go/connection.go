// Bot plays in tourney's tournaments. This file talks to the referee, and needs no changes; the
// bot's play is in strategy.go.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	pb "bot/gen/tourney/v1"
)

const (
	reconnectTries = 60
	reconnectPause = time.Second
	maxTextBytes   = 1000
)

// Match is what the strategy knows of one match, beside the view.
type Match struct {
	*pb.MatchStart                // Game, Seat, Players and Seed
	Random         *rand.Rand     // seeded for this match, so that the match can be repeated
	Params         map[string]any // the bot's params from the config
	MoveTime       time.Duration  // the time for this move; more comes out of Bank
	Bank           time.Duration
	note           string
}

// Number returns a param that is a number.
func (m *Match) Number(name string, fallback float64) float64 {
	switch value := m.Params[name].(type) {
	case nil:
		return fallback
	case float64:
		return value
	default:
		panic(fmt.Sprintf("the param %s must be a number", name))
	}
}

// Note says something of this move, for the log and the replay.
func (m *Match) Note(text string) {
	m.note = text
}

type connection struct {
	address  string
	security credentials.TransportCredentials
	params   map[string]any
	admitted bool // whether the referee has ever accepted the token
	failures int  // streams that have failed since the referee was last heard
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// run plays until the referee ends the stream. A remote bot comes back after a drop.
func run() (err error) {
	c := connection{address: os.Getenv("TOURNEY_ADDRESS")}
	if c.address == "" {
		return errors.New("TOURNEY_ADDRESS is not set: start the bot with `tourney run`")
	}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("TOURNEY_PARAMS"), "{}")), &c.params); err != nil {
		return fmt.Errorf("TOURNEY_PARAMS: %w", err)
	}
	tls := os.Getenv("TOURNEY_TLS")
	if c.security, err = security(tls); err != nil {
		return fmt.Errorf("TOURNEY_TLS: %w", err)
	}
	for {
		err := c.play()
		if errors.Is(err, io.EOF) {
			return nil
		}
		c.failures++
		refused := status.Code(err) == codes.Unauthenticated && !c.admitted
		if tls == "" || refused || c.failures > reconnectTries {
			return err
		}
		log.Print("reconnecting: ", err)
		time.Sleep(reconnectPause)
	}
}

func security(tls string) (credentials.TransportCredentials, error) {
	switch tls {
	case "":
		return insecure.NewCredentials(), nil
	case "system":
		return credentials.NewTLS(nil), nil
	default:
		return credentials.NewClientTLSFromFile(tls, "")
	}
}

// play runs one stream from Hello on, and returns io.EOF if the referee ended it in good order.
func (c *connection) play() error {
	channel, err := grpc.NewClient(c.address, grpc.WithTransportCredentials(c.security), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer channel.Close()
	stream, err := pb.NewRefereeClient(channel).Play(context.Background())
	if err != nil {
		return err
	}
	// A send that fails ends the stream, and then Recv says why.
	_ = stream.Send(&pb.BotMessage{Hello: &pb.Hello{Token: os.Getenv("TOURNEY_TOKEN"), MaxMatches: maxMatches}})

	matches := map[uint32]*Match{}
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		c.admitted, c.failures = true, 0
		for _, end := range message.Ends {
			delete(matches, end.MatchId)
		}
		for _, start := range message.Starts {
			random := rand.New(rand.NewPCG(uint64(start.Seed), 0))
			matches[start.MatchId] = &Match{MatchStart: start, Random: random, Params: c.params}
		}
		var moves []*pb.Move
		for _, observation := range message.Observations {
			moves = append(moves, answer(observation, matches[observation.MatchId]))
		}
		if len(moves) > 0 {
			_ = stream.Send(&pb.BotMessage{Moves: moves})
		}
	}
}

func answer(observation *pb.Observation, match *Match) *pb.Move {
	match.MoveTime = time.Duration(observation.MoveTimeMs) * time.Millisecond
	match.Bank = time.Duration(observation.BankMs) * time.Millisecond
	match.note = ""
	index, err := choose(observation, match)
	move := &pb.Move{ObservationId: observation.Id, Note: clip(match.note)}
	if err != nil {
		move.Choice = &pb.Move_Error{Error: clip(err.Error())}
	} else {
		move.Choice = &pb.Move_Index{Index: uint32(index)}
	}
	return move
}

// choose turns a panic into an error, which gives up this match only.
func choose(observation *pb.Observation, match *Match) (index int, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v", reason)
			log.Printf("%v\n%s", err, debug.Stack())
		}
	}()
	switch view := observation.View.(type) {
	case *pb.Observation_BalloonCup:
		return playBalloonCup(view.BalloonCup, match), nil
	case *pb.Observation_Pickomino:
		return playPickomino(view.Pickomino, match), nil
	default:
		return 0, fmt.Errorf("this bot does not play %s", match.Game)
	}
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "")
}
