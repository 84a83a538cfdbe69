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
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	pb "bot/gen/tourney/v1"
)

const (
	reconnectTries = 60
	reconnectPause = time.Second
	pingPause      = 15 * time.Second // also how long the answer to a ping may take
	maxTextBytes   = 1000
	maxNameBytes   = 64
	maxMetrics     = 32
	cutMark        = " [cut]"
)

// Match is what the strategy knows of one match, beside the view.
type Match struct {
	*pb.MatchStart                // Game, Seat, Players and Seed
	Random         *rand.Rand     // seeded for this match, so that the match can be repeated
	Params         map[string]any // the bot's params for this match
	MoveTime       time.Duration  // the time for this move; more comes out of Bank
	Bank           time.Duration
	note           string
	metrics        map[string]float64
}

// CustomView is the view of any game that has no messages of its own. Both parts are JSON.
type CustomView struct {
	State      json.RawMessage   `json:"state"`
	LegalMoves []json.RawMessage `json:"legal_moves"`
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

// Metric attaches a figure to this move, such as the depth of its search.
func (m *Match) Metric(name string, value float64) {
	name = cut(name, maxNameBytes)
	// One too many is sent, so that the referee warns of it.
	if _, known := m.metrics[name]; known || len(m.metrics) <= maxMetrics {
		m.metrics[name] = value
	}
}

type connection struct {
	address  string
	token    string
	options  []grpc.DialOption
	params   map[string]any
	failures int // streams that have failed since the referee was last heard
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// run plays until the referee ends the stream. A remote bot comes back after a drop.
func run() error {
	c := connection{address: os.Getenv("TOURNEY_ADDRESS"), token: os.Getenv("TOURNEY_TOKEN")}
	if c.address == "" {
		return errors.New("TOURNEY_ADDRESS is not set: start the bot with `tourney run`")
	}
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv("TOURNEY_PARAMS"), "{}")), &c.params); err != nil {
		return fmt.Errorf("TOURNEY_PARAMS: %w", err)
	}
	tls := os.Getenv("TOURNEY_TLS")
	trust, err := security(tls)
	if err != nil {
		return fmt.Errorf("TOURNEY_TLS: %w", err)
	}
	c.options = []grpc.DialOption{grpc.WithTransportCredentials(trust), grpc.WithNoProxy()}
	remote := tls != "" || strings.HasPrefix(c.token, "remote-")
	if remote { // A local bot may be paused while it waits for the answer to a ping.
		pings := keepalive.ClientParameters{Time: pingPause, Timeout: pingPause}
		c.options = append(c.options, grpc.WithKeepaliveParams(pings))
	}
	for first := true; ; first = false {
		err := c.play()
		if errors.Is(err, io.EOF) {
			return nil
		}
		c.failures++
		// After a drop the referee refuses the right token, until it has noticed the drop too.
		refused := first && status.Code(err) == codes.Unauthenticated
		if !remote || refused || c.failures > reconnectTries {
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
	channel, err := grpc.NewClient(c.address, c.options...)
	if err != nil {
		return err
	}
	defer channel.Close()
	stream, err := pb.NewRefereeClient(channel).Play(context.Background())
	if err != nil {
		return err
	}
	hello := &pb.Hello{Token: c.token, MaxMatches: maxMatches, AcceptsParams: acceptsParams, IgnoresEnds: true}
	// A send that fails ends the stream, and then Recv says why.
	_ = stream.Send(&pb.BotMessage{Hello: hello})

	matches := map[uint32]*Match{}
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		c.failures = 0
		for _, end := range message.Ends {
			delete(matches, end.MatchId)
		}
		for _, start := range message.Starts {
			if matches[start.MatchId], err = c.newMatch(start); err != nil {
				return err
			}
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

func (c *connection) newMatch(start *pb.MatchStart) (*Match, error) {
	match := &Match{MatchStart: start, Random: rand.New(rand.NewPCG(uint64(start.Seed), 0))}
	if start.Params == "" {
		match.Params = c.params
		return match, nil
	}
	return match, json.Unmarshal([]byte(start.Params), &match.Params)
}

func answer(observation *pb.Observation, match *Match) *pb.Move {
	match.MoveTime = time.Duration(observation.MoveTimeMs) * time.Millisecond
	match.Bank = time.Duration(observation.BankMs) * time.Millisecond
	match.note, match.metrics = "", map[string]float64{}
	index, err := choose(observation, match)
	move := &pb.Move{ObservationId: observation.Id, Note: cut(match.note, maxTextBytes), Metrics: match.metrics}
	if err != nil {
		move.Choice = &pb.Move_Error{Error: cut(err.Error(), maxTextBytes)}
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
	case *pb.Observation_Custom:
		var custom CustomView
		if err := json.Unmarshal([]byte(view.Custom), &custom); err != nil {
			return 0, err
		}
		return playCustom(&custom, match), nil
	default:
		return 0, fmt.Errorf("this bot does not play %s", match.Game)
	}
}

// cut returns valid UTF-8 of at most maxBytes, marked if it lost its end.
func cut(text string, maxBytes int) string {
	if len(text) > maxBytes {
		text = text[:maxBytes-len(cutMark)] + cutMark
	}
	return strings.ToValidUTF8(text, "")
}
