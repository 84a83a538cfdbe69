// How the bot plays. Each game's function returns an index into the view's legal_moves.

#include <iomanip>
#include <limits>
#include <random>
#include <sstream>

#include "bot.h"

namespace pb = tourney::v1;

// How many matches to play at once. Set it to 1 if the bot thinks by the clock.
const std::uint32_t kMaxMatches = 256;

// Lets tuning give each match its own params, with no restart. Set it to false if the bot keeps
// anything that depends on them from one match to the next.
const bool kAcceptsParams = true;

namespace {

// High cards go on our mountains and their plains, low cards on our plains and their mountains.
double Value(const pb::BalloonCupView& view, const pb::BalloonCupMove& move) {
  switch (move.action_case()) {
    case pb::BalloonCupMove::kPlace: {
      const auto& place = move.place();
      const auto& tile = view.tiles(static_cast<int>(place.tile()) - 1);
      const bool mountain = tile.terrain() == pb::BALLOON_CUP_TERRAIN_MOUNTAIN;
      const bool ours = place.side() == view.seat();
      const double height = place.card().value() - 7.0;
      return mountain == ours ? height : -height;
    }
    case pb::BalloonCupMove::kExchange:
      return move.exchange().cards_size();
    case pb::BalloonCupMove::kTrade:
    case pb::BalloonCupMove::kClaim:
      return 100;
    default:
      return 0;
  }
}

// Take a tile as soon as there is one. Until then, keep dice that beat a three, and like worms.
double Value(const pb::PickominoView& view, const pb::PickominoMove& move) {
  switch (move.action()) {
    case pb::PICKOMINO_ACTION_TAKE:
      return 100 + move.tile();
    case pb::PICKOMINO_ACTION_ROLL: {
      const double gain = move.total() - view.total() - 3.0 * move.dice();
      return move.face() == pb::PICKOMINO_FACE_WORM ? gain + 4 : gain;
    }
    default:
      return -100;
  }
}

// The index of the first move with the highest value.
template <typename View>
int Best(const View& view, Match& match) {
  const double noise = match.Number("noise", 0);
  std::uniform_real_distribution<double> uniform;
  int best_index = 0;
  double best_value = std::numeric_limits<double>::lowest();
  for (int index = 0; index < view.legal_moves_size(); ++index) {
    const double value = Value(view, view.legal_moves(index)) + noise * uniform(match.random);
    if (value > best_value) {
      best_index = index;
      best_value = value;
    }
  }
  std::ostringstream note;
  note << "value " << std::fixed << std::setprecision(1) << best_value;
  match.note = note.str();
  match.Metric("value", best_value);
  return best_index;
}

}  // namespace

// Balloon Cup and Piñata.
int PlayBalloonCup(const pb::BalloonCupView& view, Match& match) { return Best(view, match); }

int PlayPickomino(const pb::PickominoView& view, Match& match) { return Best(view, match); }

// Any other game, at random. view.state is what this seat may know, and the game's options are
// JSON in match.start.rules().custom().
int PlayCustom(const CustomView& view, Match& match) {
  return std::uniform_int_distribution<int>(0, view.legal_moves.values_size() - 1)(match.random);
}
