// How the bot plays. The files in proto/tourney/v1 explain every key of a view.

#include <cstddef>
#include <iomanip>
#include <limits>
#include <random>
#include <sstream>
#include <string>

#include "bot.h"

namespace {

// High cards go on our mountains and their plains, low cards on our plains and their mountains.
double BalloonCupValue(const Json& view, const Json& move) {
  if (move.contains("place")) {
    const Json& place = move.at("place");
    const Json& tile = view.at("tiles").at(place.at("tile").get<std::size_t>() - 1);
    const bool mountain = tile.at("terrain") == "BALLOON_CUP_TERRAIN_MOUNTAIN";
    const bool ours = place.at("side") == view.at("seat");
    const double height = place.at("card").at("value").get<double>() - 7;
    return mountain == ours ? height : -height;
  }
  if (move.contains("exchange")) {
    return static_cast<double>(move.at("exchange").at("cards").size());
  }
  return move.contains("decline") ? 0 : 100;
}

// Take a tile as soon as there is one. Until then, keep dice that beat a three, and like worms.
double PickominoValue(const Json& view, const Json& move) {
  if (move.at("action") == "PICKOMINO_ACTION_TAKE") {
    return 100 + move.at("tile").get<double>();
  }
  if (move.at("action") == "PICKOMINO_ACTION_ROLL") {
    const double points = move.at("total").get<double>() - view.at("total").get<double>();
    const double gain = points - 3 * move.at("dice").get<double>();
    return move.at("face") == "PICKOMINO_FACE_WORM" ? gain + 4 : gain;
  }
  return -100;
}

// Chooses the first move with the highest value.
Answer Best(const Json& question, std::mt19937& random,
            double (*value_of)(const Json& view, const Json& move)) {
  const Json& view = question.at("view");
  const Json& moves = view.at("legal_moves");
  const double noise = question.at("params").value("noise", 0.0);
  std::uniform_real_distribution<double> uniform;
  std::size_t best_index = 0;
  double best_value = std::numeric_limits<double>::lowest();
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const double value = value_of(view, moves[index]) + noise * uniform(random);
    if (value > best_value) {
      best_index = index;
      best_value = value;
    }
  }
  std::ostringstream note;
  note << "value " << std::fixed << std::setprecision(1) << best_value;
  return {best_index, note.str(), {{"value", best_value}}};
}

}  // namespace

Answer Choose(const Json& question, std::mt19937& random) {
  const Json& game = question.at("game");
  if (game == "balloon-cup" || game == "pinata") {
    return Best(question, random, BalloonCupValue);
  }
  if (game == "pickomino") {
    return Best(question, random, PickominoValue);
  }
  // Any other game, at random. The view's "state" is what this seat may know, and the question's
  // "rules" are the game's options.
  const auto count = question.at("legal_move_count").get<std::size_t>();
  return {std::uniform_int_distribution<std::size_t>(0, count - 1)(random), "", {}};
}
