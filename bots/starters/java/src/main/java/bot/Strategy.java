package bot;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import tourney.v1.BalloonCupMove;
import tourney.v1.BalloonCupPlace;
import tourney.v1.BalloonCupTerrain;
import tourney.v1.BalloonCupView;
import tourney.v1.PickominoFace;
import tourney.v1.PickominoMove;
import tourney.v1.PickominoView;

/** How the bot plays. Each game's method returns an index into the view's legal moves. */
final class Strategy {
  /** How many matches to play at once. Set it to 1 if the bot thinks by the clock. */
  static final int MAX_MATCHES = 256;

  /**
   * Lets tuning give each match its own params, with no restart. Set it to false if the bot keeps
   * anything that depends on them from one match to the next.
   */
  static final boolean ACCEPTS_PARAMS = true;

  private Strategy() {}

  /** Balloon Cup and Piñata. */
  static int playBalloonCup(BalloonCupView view, Match match) {
    return best(view.getLegalMovesList(), move -> balloonCupValue(view, move), match);
  }

  static int playPickomino(PickominoView view, Match match) {
    return best(view.getLegalMovesList(), move -> pickominoValue(view, move), match);
  }

  /**
   * Any other game, at random. {@code view.state()} is what this seat may know, and the game's
   * options are JSON in {@code match.start.getRules().getCustom()}.
   */
  static int playCustom(Match.CustomView view, Match match) {
    return match.random.nextInt(view.legalMoves().size());
  }

  /** High cards go on our mountains and their plains, and low cards on the other sides. */
  private static double balloonCupValue(BalloonCupView view, BalloonCupMove move) {
    switch (move.getActionCase()) {
      case PLACE:
        BalloonCupPlace place = move.getPlace();
        BalloonCupTerrain terrain = view.getTiles(place.getTile() - 1).getTerrain();
        boolean mountain = terrain == BalloonCupTerrain.BALLOON_CUP_TERRAIN_MOUNTAIN;
        boolean ours = place.getSide() == view.getSeat();
        int height = place.getCard().getValue() - 7;
        return mountain == ours ? height : -height;
      case EXCHANGE:
        return move.getExchange().getCardsCount();
      case TRADE:
      case CLAIM:
        return 100;
      default:
        return 0;
    }
  }

  /** Take a tile as soon as there is one. Until then, keep dice that beat a three; like worms. */
  private static double pickominoValue(PickominoView view, PickominoMove move) {
    switch (move.getAction()) {
      case PICKOMINO_ACTION_TAKE:
        return 100 + move.getTile();
      case PICKOMINO_ACTION_ROLL:
        int gain = move.getTotal() - view.getTotal() - 3 * move.getDice();
        return move.getFace() == PickominoFace.PICKOMINO_FACE_WORM ? gain + 4 : gain;
      default:
        return -100;
    }
  }

  /** The index of the first move with the highest value. */
  private static <M> int best(List<M> moves, ToDoubleFunction<M> valueOf, Match match) {
    double noise = match.number("noise", 0);
    int bestIndex = 0;
    double bestValue = Double.NEGATIVE_INFINITY;
    for (int index = 0; index < moves.size(); index++) {
      double value = valueOf.applyAsDouble(moves.get(index)) + noise * match.random.nextDouble();
      if (value > bestValue) {
        bestIndex = index;
        bestValue = value;
      }
    }
    match.note(String.format(Locale.ROOT, "value %.1f", bestValue));
    match.metric("value", bestValue);
    return bestIndex;
  }
}
