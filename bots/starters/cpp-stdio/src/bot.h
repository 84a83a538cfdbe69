// What the main loop and the strategy know of each other.
#pragma once

#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

using Json = nlohmann::json;

// The move that the strategy has chosen.
struct Answer {
  std::size_t index = 0;                  // its place in the view's legal_moves
  std::string note;                       // for the log and the replay; cut to about 1,000 bytes
  std::map<std::string, double> metrics;  // figures such as the depth of a search
};

// Chooses a move. The question has the keys view, game, seat, players, params, move_time_ms and
// bank_ms, and a new match_id for each match. The generator is seeded anew for each match.
Answer Choose(const Json& question, std::mt19937& random);
