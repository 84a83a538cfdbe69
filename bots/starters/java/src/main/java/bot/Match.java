package bot;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import tourney.v1.MatchStart;
import tourney.v1.Move;
import tourney.v1.Observation;

/** What the strategy knows of one match, beside the view. Nothing here needs changing. */
final class Match {
  private static final int MAX_TEXT_BYTES = 1000;
  private static final int MAX_NAME_BYTES = 64;
  private static final int MAX_METRICS = 32;
  private static final String CUT_MARK = " [cut]";

  /** The view of any game that has no messages of its own. */
  record CustomView(JsonElement state, JsonArray legalMoves) {
    static CustomView parse(String json) {
      JsonObject view = JsonParser.parseString(json).getAsJsonObject();
      return new CustomView(view.get("state"), view.getAsJsonArray("legal_moves"));
    }
  }

  /** The game's name, the bot's seat, the number of players and the seed. */
  final MatchStart start;

  /** Seeded for this match, so that the match can be repeated. */
  final RandomGenerator random;

  /** The bot's params for this match. */
  final JsonObject params;

  /** The time for this move; more comes out of {@link #bank}. */
  Duration moveTime;

  Duration bank;
  private String note;
  private final Map<String, Double> metrics = new HashMap<>();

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

  /** Attaches a figure to this move, such as the depth of its search. */
  void metric(String name, double value) {
    String key = cut(String.valueOf(name), MAX_NAME_BYTES);
    // One too many is sent, so that the referee warns of it.
    if (metrics.size() <= MAX_METRICS || metrics.containsKey(key)) {
      metrics.put(key, value);
    }
  }

  /** Asks the strategy. An exception gives up this match only. */
  Move answer(Observation observation) {
    moveTime = Duration.ofMillis(Integer.toUnsignedLong(observation.getMoveTimeMs()));
    bank = Duration.ofMillis(Integer.toUnsignedLong(observation.getBankMs()));
    note = "";
    metrics.clear();
    Move.Builder move = Move.newBuilder().setObservationId(observation.getId());
    try {
      move.setIndex(choose(observation));
    } catch (Exception | AssertionError | StackOverflowError failure) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      System.err.print(trace);
      move.setError(cut(trace.toString(), MAX_TEXT_BYTES));
    }
    return move.setNote(cut(note, MAX_TEXT_BYTES)).putAllMetrics(metrics).build();
  }

  private int choose(Observation observation) {
    return switch (observation.getViewCase()) {
      case BALLOON_CUP -> Strategy.playBalloonCup(observation.getBalloonCup(), this);
      case PICKOMINO -> Strategy.playPickomino(observation.getPickomino(), this);
      case CUSTOM -> Strategy.playCustom(CustomView.parse(observation.getCustom()), this);
      default -> throw new IllegalStateException("this bot does not play " + start.getGame());
    };
  }

  /** At most {@code maxBytes} of the text, marked if it lost its end. */
  private static String cut(String text, int maxBytes) {
    if (text.getBytes(StandardCharsets.UTF_8).length <= maxBytes) {
      return text;
    }
    CharBuffer unread = CharBuffer.wrap(text);
    ByteBuffer room = ByteBuffer.allocate(maxBytes - CUT_MARK.length());
    StandardCharsets.UTF_8.newEncoder().encode(unread, room, true);
    return text.substring(0, unread.position()) + CUT_MARK;
  }
}
