// What the connection and the strategy know of each other.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <chrono>
#include <cstdint>
#include <random>
#include <string>

#include "tourney/v1/session.pb.h"

// What the strategy knows of one match, beside the view.
struct Match {
  Match(const tourney::v1::MatchStart& start, const google::protobuf::Struct& params)
      : start(start), params(params), random(start.seed()) {}

  // A param that is a number.
  double Number(const std::string& name, double fallback) const;

  tourney::v1::MatchStart start;           // the game's name, the seat, the players and the seed
  const google::protobuf::Struct& params;  // the bot's params from the config
  std::mt19937 random;                     // seeded, so that the match can be repeated
  std::chrono::milliseconds move_time{};   // the time for this move; more comes out of the bank
  std::chrono::milliseconds bank{};
  std::string note;  // set it to say something of this move, for the log and the replay
};

extern const std::uint32_t kMaxMatches;

int PlayBalloonCup(const tourney::v1::BalloonCupView& view, Match& match);
int PlayPickomino(const tourney::v1::PickominoView& view, Match& match);
