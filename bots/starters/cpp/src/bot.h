// What the connection and the strategy know of each other.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>

#include "tourney/v1/session.pb.h"

// What the strategy knows of one match, beside the view.
struct Match {
  Match(const tourney::v1::MatchStart& start, google::protobuf::Struct params)
      : start(start), params(std::move(params)), random(start.seed()) {}

  // A param that is a number.
  double Number(const std::string& name, double fallback) const;
  // Attaches a figure to this move, such as the depth of its search.
  void Metric(const std::string& name, double value);

  tourney::v1::MatchStart start;          // the game's name, the seat, the players and the seed
  google::protobuf::Struct params;        // the bot's params for this match
  std::mt19937 random;                    // seeded, so that the match can be repeated
  std::chrono::milliseconds move_time{};  // the time for this move; more comes out of the bank
  std::chrono::milliseconds bank{};
  std::string note;  // set it to say something of this move, for the log and the replay
  std::map<std::string, double> metrics;  // what Metric has attached to this move
};

// The view of any game that has no messages of its own. Both parts are parsed JSON.
struct CustomView {
  const google::protobuf::Value& state;
  const google::protobuf::ListValue& legal_moves;
};

extern const std::uint32_t kMaxMatches;
extern const bool kAcceptsParams;

int PlayBalloonCup(const tourney::v1::BalloonCupView& view, Match& match);
int PlayPickomino(const tourney::v1::PickominoView& view, Match& match);
int PlayCustom(const CustomView& view, Match& match);
