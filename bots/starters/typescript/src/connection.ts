// Talks to the referee. The bot's play is in strategy.ts; nothing here needs changing.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import {
  type ChannelCredentials,
  connectivityState,
  credentials,
  type ServiceError,
  status,
} from "@grpc/grpc-js";
import {
  BotMessage,
  Hello,
  type MatchStart,
  type Move,
  type Observation,
  RefereeClient,
  type RefereeMessage,
} from "../gen/tourney/v1/session.js";
import {
  ACCEPTS_PARAMS,
  MAX_MATCHES,
  playBalloonCup,
  playCustom,
  playPickomino,
} from "./strategy.js";

const RECONNECT_TRIES = 60;
const RECONNECT_PAUSE_MS = 1000;
const CONNECT_TIMEOUT_MS = 20_000;
/** Only for a remote bot: a local one may be paused while it waits for the answer to a ping. */
const PINGS = { "grpc.keepalive_time_ms": 15_000, "grpc.keepalive_timeout_ms": 15_000 };
const MAX_TEXT_BYTES = 1000;
const MAX_NAME_BYTES = 64;
const MAX_METRICS = 32;
const CUT_MARK = " [cut]";

/** The view of any game that has no messages of its own. Both parts are parsed JSON. */
export interface CustomView {
  state: unknown;
  legalMoves: unknown[];
}

/** What the strategy knows of one match, beside the view. */
export class Match {
  /** The time for this move; more comes out of `bankMs`. */
  moveTimeMs = 0;
  bankMs = 0;
  #state: number;
  #note = "";
  #metrics = new Map<string, number>();

  /**
   * @param start The game's name, the bot's seat, the number of players and the seed.
   * @param params The bot's params for this match.
   */
  constructor(
    readonly start: MatchStart,
    readonly params: Readonly<Record<string, unknown>>,
  ) {
    this.#state = start.seed;
  }

  /** Like Math.random, but seeded for this match, so that the match can be repeated. */
  random(): number {
    // A Weyl sequence, mixed by MurmurHash3's finaliser.
    this.#state = (this.#state + 0x9e3779b9) >>> 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** A param that is a number. */
  number(name: string, fallback: number): number {
    const value = this.params[name] ?? fallback;
    if (typeof value !== "number") throw new TypeError(`the param ${name} must be a number`);
    return value;
  }

  /** Says something of this move, for the log and the replay. */
  note(text: string): void {
    this.#note = text;
  }

  /** Attaches a figure to this move, such as the depth of its search. */
  metric(name: string, value: number): void {
    const key = cut(name, MAX_NAME_BYTES);
    // One too many is sent, so that the referee warns of it.
    if (this.#metrics.size <= MAX_METRICS || this.#metrics.has(key)) this.#metrics.set(key, value);
  }

  /** Asks the strategy. An exception gives up this match only. */
  answer(observation: Observation): Move {
    this.moveTimeMs = observation.moveTimeMs;
    this.bankMs = observation.bankMs;
    this.#note = "";
    this.#metrics.clear();
    let choice: Move["choice"];
    try {
      const index = choose(observation, this);
      if (index >>> 0 !== index) throw new RangeError(`${inspect(index)} is not an index`);
      choice = { $case: "index", value: index };
    } catch (error) {
      console.error(error);
      choice = { $case: "error", value: cut(inspect(error), MAX_TEXT_BYTES) };
    }
    return {
      observationId: observation.id,
      choice,
      note: cut(this.#note, MAX_TEXT_BYTES),
      metrics: Object.fromEntries(this.#metrics),
    };
  }
}

function choose({ view }: Observation, match: Match): number {
  switch (view?.$case) {
    case "balloonCup":
      return playBalloonCup(view.value, match);
    case "pickomino":
      return playPickomino(view.value, match);
    case "custom": {
      const { state, legal_moves: legalMoves } = JSON.parse(view.value);
      return playCustom({ state, legalMoves }, match);
    }
    default:
      throw new Error(`this bot does not play ${match.start.game}`);
  }
}

/** At most `maxBytes` of the text, marked if it lost its end. */
function cut(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - CUT_MARK.length));
  return text.slice(0, read) + CUT_MARK;
}

class Connection {
  /** Streams that have failed since the referee was last heard. */
  failures = 0;

  constructor(
    private readonly address: string,
    private readonly token: string,
    private readonly remote: boolean,
    private readonly security: ChannelCredentials,
    private readonly params: Match["params"],
  ) {}

  /** One stream, from Hello to its end. */
  async play(): Promise<void> {
    const referee = new RefereeClient(this.address, this.security, {
      "grpc.enable_http_proxy": 0,
      // Or a new try would wait out the growing pause of the last one.
      "grpc.use_local_subchannel_pool": 1,
      ...(this.remote ? PINGS : {}),
    });
    const stream = referee.play();
    const hello = Hello.create({
      token: this.token,
      maxMatches: MAX_MATCHES,
      acceptsParams: ACCEPTS_PARAMS,
      ignoresEnds: true,
    });
    stream.write(BotMessage.create({ hello }));
    // grpc-js would wait for ever for a handshake that is never answered.
    const connecting = setTimeout(() => {
      const state = referee.getChannel().getConnectivityState(false);
      if (this.remote && state === connectivityState.CONNECTING) stream.cancel();
    }, CONNECT_TIMEOUT_MS);

    const matches = new Map<number, Match>();
    stream.on("data", ({ ends, starts, observations }: RefereeMessage) => {
      this.failures = 0;
      for (const end of ends) matches.delete(end.matchId);
      for (const start of starts) {
        const params = start.params ? JSON.parse(start.params) : this.params;
        matches.set(start.matchId, new Match(start, params));
      }
      const moves = observations.flatMap((next) => matches.get(next.matchId)?.answer(next) ?? []);
      if (moves.length > 0) stream.write({ hello: undefined, moves, endsDone: 0 });
    });
    try {
      await new Promise((ended, failed) => stream.on("error", failed).on("status", ended));
    } finally {
      clearTimeout(connecting);
      referee.close();
    }
  }
}

function security(tls: string | undefined): ChannelCredentials {
  if (!tls) return credentials.createInsecure();
  return credentials.createSsl(tls === "system" ? null : readFileSync(tls));
}

/** Plays until the referee ends the stream. A remote bot comes back after a drop. */
async function run(): Promise<void> {
  const { TOURNEY_ADDRESS: address, TOURNEY_PARAMS: params, TOURNEY_TLS: tls } = process.env;
  if (!address) throw new Error("TOURNEY_ADDRESS is not set: start the bot with `tourney run`");
  const token = process.env.TOURNEY_TOKEN ?? "";
  const remote = Boolean(tls) || token.startsWith("remote-");
  const ownParams = JSON.parse(params || "{}");
  const connection = new Connection(address, token, remote, security(tls), ownParams);
  for (let first = true; ; first = false) {
    try {
      return await connection.play();
    } catch (error) {
      const { code, message } = error as ServiceError;
      // After a drop the referee refuses the right token, until it has noticed the drop too.
      const refused = first && code === status.UNAUTHENTICATED;
      if (!remote || refused || ++connection.failures > RECONNECT_TRIES) throw error;
      console.error(`reconnecting: ${message}`);
      await sleep(RECONNECT_PAUSE_MS);
    }
  }
}

try {
  await run();
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
// A socket that was left hanging by a drop must not keep the process alive.
setTimeout(() => process.exit(), 1000).unref();
