// Talks to the referee. The bot's play is in strategy.ts; nothing here needs changing.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { type ChannelCredentials, credentials, type ServiceError, status } from "@grpc/grpc-js";
import {
  Hello,
  type MatchStart,
  type Move,
  type Observation,
  RefereeClient,
  type RefereeMessage,
} from "../gen/tourney/v1/session.js";
import { MAX_MATCHES, playBalloonCup, playPickomino } from "./strategy.js";

const RECONNECT_TRIES = 60;
const RECONNECT_PAUSE_MS = 1000;
const MAX_TEXT_BYTES = 1000;

/** What the strategy knows of one match, beside the view. */
export class Match {
  /** The time for this move; more comes out of `bankMs`. */
  moveTimeMs = 0;
  bankMs = 0;
  #state: number;
  #note = "";

  /**
   * @param start The game's name, the bot's seat, the number of players and the seed.
   * @param params The bot's params from the config.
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

  /** Asks the strategy. An exception gives up this match only. */
  answer(observation: Observation): Move {
    this.moveTimeMs = observation.moveTimeMs;
    this.bankMs = observation.bankMs;
    this.#note = "";
    let choice: Move["choice"];
    try {
      const index = choose(observation, this);
      if (index >>> 0 !== index) throw new RangeError(`${inspect(index)} is not an index`);
      choice = { $case: "index", value: index };
    } catch (error) {
      console.error(error);
      choice = { $case: "error", value: clip(inspect(error)) };
    }
    return { observationId: observation.id, choice, note: clip(this.#note) };
  }
}

function choose({ view }: Observation, match: Match): number {
  switch (view?.$case) {
    case "balloonCup":
      return playBalloonCup(view.value, match);
    case "pickomino":
      return playPickomino(view.value, match);
    default:
      throw new Error(`this bot does not play ${match.start.game}`);
  }
}

const clipBuffer = new Uint8Array(MAX_TEXT_BYTES);
const encoder = new TextEncoder();

function clip(text: string): string {
  return text.slice(0, encoder.encodeInto(text, clipBuffer).read);
}

class Connection {
  /** Whether the referee has ever accepted the token. */
  admitted = false;
  /** Streams that have failed since the referee was last heard. */
  failures = 0;

  constructor(
    private readonly address: string,
    private readonly security: ChannelCredentials,
    private readonly params: Match["params"],
  ) {}

  /** One stream, from Hello to its end. */
  async play(): Promise<void> {
    const referee = new RefereeClient(this.address, this.security, {
      "grpc.enable_http_proxy": 0,
      // Or a new try would wait out the growing pause of the last one.
      "grpc.use_local_subchannel_pool": 1,
    });
    const stream = referee.play();
    const hello = Hello.create({ token: process.env.TOURNEY_TOKEN, maxMatches: MAX_MATCHES });
    stream.write({ hello, moves: [] });

    const matches = new Map<number, Match>();
    stream.on("data", ({ ends, starts, observations }: RefereeMessage) => {
      this.admitted = true;
      this.failures = 0;
      for (const end of ends) matches.delete(end.matchId);
      for (const start of starts) matches.set(start.matchId, new Match(start, this.params));
      const moves = observations.flatMap((next) => matches.get(next.matchId)?.answer(next) ?? []);
      if (moves.length > 0) stream.write({ hello: undefined, moves });
    });
    try {
      await new Promise((ended, failed) => stream.on("error", failed).on("status", ended));
    } finally {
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
  const connection = new Connection(address, security(tls), JSON.parse(params || "{}"));
  for (;;) {
    try {
      return await connection.play();
    } catch (error) {
      const { code, message } = error as ServiceError;
      const refused = code === status.UNAUTHENTICATED && !connection.admitted;
      if (!tls || refused || ++connection.failures > RECONNECT_TRIES) throw error;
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
