package bot;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import tourney.v1.MatchStart;
import tourney.v1.Move;
import tourney.v1.Observation;

/** What the strategy knows of one match, beside the view. Nothing here needs changing. */
final class Match {
  private static final int MAX_TEXT_BYTES = 1000;

  /** The game's name, the bot's seat, the number of players and the seed. */
  final MatchStart start;

  /** Seeded for this match, so that the match can be repeated. */
  final RandomGenerator random;

  /** The bot's params from the config. */
  final JsonObject params;

  /** The time for this move; more comes out of {@link #bank}. */
  Duration moveTime;

  Duration bank;
  private String note;

  Match(MatchStart start, JsonObject params) {
    this.start = start;
    this.random = new SplittableRandom(Integer.toUnsignedLong(start.getSeed()));
    this.params = params;
  }

  /** A param that is a number. */
  double number(String name, double fallback) {
    JsonElement value = params.get(name);
    if (value == null) {
      return fallback;
    }
    if (!value.isJsonPrimitive() || !value.getAsJsonPrimitive().isNumber()) {
      throw new IllegalArgumentException("the param " + name + " must be a number");
    }
    return value.getAsDouble();
  }

  /** Says something of this move, for the log and the replay. */
  void note(String text) {
    note = String.valueOf(text);
  }

  /** Asks the strategy. An exception gives up this match only. */
  Move answer(Observation observation) {
    moveTime = Duration.ofMillis(Integer.toUnsignedLong(observation.getMoveTimeMs()));
    bank = Duration.ofMillis(Integer.toUnsignedLong(observation.getBankMs()));
    note = "";
    Move.Builder move = Move.newBuilder().setObservationId(observation.getId());
    try {
      move.setIndex(choose(observation));
    } catch (Exception | AssertionError | StackOverflowError failure) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      System.err.print(trace);
      move.setError(clip(trace.toString()));
    }
    return move.setNote(clip(note)).build();
  }

  private int choose(Observation observation) {
    return switch (observation.getViewCase()) {
      case BALLOON_CUP -> Strategy.playBalloonCup(observation.getBalloonCup(), this);
      case PICKOMINO -> Strategy.playPickomino(observation.getPickomino(), this);
      default -> throw new IllegalStateException("this bot does not play " + start.getGame());
    };
  }

  private static String clip(String text) {
    CharBuffer unread = CharBuffer.wrap(text);
    StandardCharsets.UTF_8.newEncoder().encode(unread, ByteBuffer.allocate(MAX_TEXT_BYTES), true);
    return text.substring(0, unread.position());
  }
}
