package bot;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import tourney.v1.BotMessage;
import tourney.v1.Hello;
import tourney.v1.MatchStart;
import tourney.v1.Observation;
import tourney.v1.RefereeGrpc;
import tourney.v1.RefereeMessage;

/** Talks to the referee. The bot's play is in {@link Strategy}; nothing here needs changing. */
public final class Connection {
  private static final int RECONNECT_TRIES = 60;
  private static final long RECONNECT_PAUSE_MS = 1000;

  /** Also how long the answer to a ping may take. */
  private static final long PING_PAUSE_SECONDS = 15;

  private final String address = setting("TOURNEY_ADDRESS", "");
  private final String token = setting("TOURNEY_TOKEN", "");
  private final String tls = setting("TOURNEY_TLS", "");
  private final boolean remote = !tls.isEmpty() || token.startsWith("remote-");
  private final JsonObject params = parse(setting("TOURNEY_PARAMS", "{}"));

  /** Streams that have failed since the referee was last heard. */
  private int failures;

  private Connection() {}

  /** Plays until the referee ends the stream. */
  public static void main(String[] arguments) throws InterruptedException {
    try {
      new Connection().run();
    } catch (IOException | StatusException failure) {
      System.err.println(failure.getMessage());
      System.exit(1);
    }
    System.exit(0); // even if the strategy has started threads
  }

  private static String setting(String name, String fallback) {
    return System.getenv().getOrDefault(name, fallback);
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }

  /** A remote bot comes back after a drop. */
  private void run() throws InterruptedException, IOException, StatusException {
    if (address.isEmpty()) {
      throw new IOException("TOURNEY_ADDRESS is not set: start the bot with `tourney run`");
    }
    ChannelCredentials security = security();
    for (boolean first = true; ; first = false) {
      ManagedChannel channel = channel(security);
      try {
        play(channel);
        return;
      } catch (StatusException failure) {
        // After a drop the referee refuses the right token, until it has noticed the drop too.
        boolean refused = first && failure.getStatus().getCode() == Status.Code.UNAUTHENTICATED;
        if (!remote || refused || ++failures > RECONNECT_TRIES) {
          throw failure;
        }
        System.err.println("reconnecting: " + failure.getMessage());
      } finally {
        channel.shutdownNow();
      }
      Thread.sleep(RECONNECT_PAUSE_MS);
    }
  }

  private ManagedChannel channel(ChannelCredentials security) {
    ManagedChannelBuilder<?> builder = Grpc.newChannelBuilder(address, security);
    // A local bot may be paused while it waits for the answer to a ping.
    if (remote) {
      builder.keepAliveTime(PING_PAUSE_SECONDS, TimeUnit.SECONDS);
      builder.keepAliveTimeout(PING_PAUSE_SECONDS, TimeUnit.SECONDS);
    }
    return builder.proxyDetector(target -> null).build();
  }

  private ChannelCredentials security() throws IOException {
    return switch (tls) {
      case "" -> InsecureChannelCredentials.create();
      case "system" -> TlsChannelCredentials.create();
      default -> TlsChannelCredentials.newBuilder().trustManager(new File(tls)).build();
    };
  }

  /** One stream, from Hello to its end. */
  private void play(ManagedChannel channel) throws InterruptedException, StatusException {
    var stream = RefereeGrpc.newBlockingV2Stub(channel).play();
    Hello.Builder hello =
        Hello.newBuilder()
            .setToken(token)
            .setMaxMatches(Strategy.MAX_MATCHES)
            .setAcceptsParams(Strategy.ACCEPTS_PARAMS)
            .setIgnoresEnds(true);
    stream.write(BotMessage.newBuilder().setHello(hello).build());

    Map<Integer, Match> matches = new HashMap<>();
    for (RefereeMessage message = stream.read(); message != null; message = stream.read()) {
      failures = 0;
      message.getEndsList().forEach(end -> matches.remove(end.getMatchId()));
      for (MatchStart start : message.getStartsList()) {
        JsonObject own = start.getParams().isEmpty() ? params : parse(start.getParams());
        matches.put(start.getMatchId(), new Match(start, own));
      }
      BotMessage.Builder reply = BotMessage.newBuilder();
      for (Observation observation : message.getObservationsList()) {
        reply.addMoves(matches.get(observation.getMatchId()).answer(observation));
      }
      if (reply.getMovesCount() > 0) {
        stream.write(reply.build());
      }
    }
  }
}
