//! Talks to the referee. The bot's play is in strategy.rs; nothing here needs changing.

use std::any::Any;
use std::collections::HashMap;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;
use std::{env, fs, mem};

use serde_json::{Map, Value};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};

use crate::strategy;
use crate::v1::r#move::Choice;
use crate::v1::observation::View;
use crate::v1::referee_client::RefereeClient;
use crate::v1::{BotMessage, Hello, MatchStart, Move, Observation};

const RECONNECT_TRIES: u32 = 60;
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Also how long the answer to a ping may take.
const PING_PAUSE: Duration = Duration::from_secs(15);
const MAX_TEXT_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 64;
const MAX_METRICS: usize = 32;
const CUT_MARK: &str = " [cut]";

/// The view of any game that has no messages of its own.
#[allow(dead_code, reason = "a strategy uses what it likes")]
pub struct CustomView {
    pub state: Value,
    pub legal_moves: Vec<Value>,
}

impl CustomView {
    fn parse(json: &str) -> Result<Self, String> {
        let mut view: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let Value::Array(legal_moves) = view["legal_moves"].take() else {
            return Err("the view has no legal_moves".into());
        };
        let state = view["state"].take();
        Ok(Self { state, legal_moves })
    }
}

/// What the strategy knows of one match, beside the view.
#[allow(dead_code, reason = "a strategy uses what it likes")]
pub struct Match {
    /// The game's name, the bot's seat, the number of players and the seed.
    pub start: MatchStart,
    /// Seeded for this match, so that the match can be repeated.
    pub random: fastrand::Rng,
    /// The bot's params for this match.
    pub params: Rc<Map<String, Value>>,
    /// The time for this move; more comes out of `bank`.
    pub move_time: Duration,
    pub bank: Duration,
    note: String,
    metrics: HashMap<String, f64>,
}

impl Match {
    /// A param that is a number.
    pub fn number(&self, name: &str, default: f64) -> f64 {
        let Some(value) = self.params.get(name) else {
            return default;
        };
        value
            .as_f64()
            .unwrap_or_else(|| panic!("the param {name} must be a number"))
    }

    /// Says something of this move, for the log and the replay.
    pub fn note(&mut self, text: impl Into<String>) {
        self.note = text.into();
    }

    /// Attaches a figure to this move, such as the depth of its search.
    pub fn metric(&mut self, name: impl Into<String>, value: impl Into<f64>) {
        let name = cut(name.into(), MAX_NAME_BYTES);
        // One too many is sent, so that the referee warns of it.
        if self.metrics.len() <= MAX_METRICS || self.metrics.contains_key(&name) {
            self.metrics.insert(name, value.into());
        }
    }
}

/// Plays until the referee ends the stream. A remote bot comes back after a drop.
pub async fn run() -> Result<(), Box<dyn Error>> {
    let address = env::var("TOURNEY_ADDRESS")
        .map_err(|_| "TOURNEY_ADDRESS is not set: start the bot with `tourney run`")?;
    let tls = env::var("TOURNEY_TLS").unwrap_or_default();
    let params = env::var("TOURNEY_PARAMS").unwrap_or_else(|_| "{}".into());
    let token = env::var("TOURNEY_TOKEN").unwrap_or_default();
    let remote = !tls.is_empty() || token.starts_with("remote-");
    let mut endpoint = endpoint(&address, &tls)?;
    // A local bot may be paused while it waits for the answer to a ping.
    if remote {
        endpoint = endpoint
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_PAUSE)
            .keep_alive_timeout(PING_PAUSE)
            .keep_alive_while_idle(true);
    }
    let mut connection = Connection {
        endpoint,
        token,
        params: Rc::new(serde_json::from_str(&params)?),
        failures: 0,
    };
    let mut first = true;
    while let Err(status) = connection.play().await {
        connection.failures += 1;
        // After a drop the referee refuses the right token, until it has noticed the drop too.
        let refused = mem::take(&mut first) && status.code() == Code::Unauthenticated;
        if !remote || refused || connection.failures > RECONNECT_TRIES {
            return Err(status.into());
        }
        eprintln!("reconnecting: {status}");
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
    Ok(())
}

/// tonic uses no proxy, whatever the environment says.
fn endpoint(address: &str, tls: &str) -> Result<Endpoint, Box<dyn Error>> {
    let trusted = match tls {
        "" if address.starts_with("unix:") => {
            return Ok(Endpoint::from_shared(address.to_owned())?);
        }
        "" => return Ok(Endpoint::from_shared(format!("http://{address}"))?),
        "system" => ClientTlsConfig::new().with_native_roots(),
        path => {
            let pem = fs::read(path).map_err(|error| format!("TOURNEY_TLS: {path}: {error}"))?;
            ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem))
        }
    };
    let trusted = trusted.timeout(CONNECT_TIMEOUT);
    Ok(Endpoint::from_shared(format!("https://{address}"))?.tls_config(trusted)?)
}

struct Connection {
    endpoint: Endpoint,
    token: String,
    params: Rc<Map<String, Value>>,
    /// Streams that have failed since the referee was last heard.
    failures: u32,
}

impl Connection {
    /// One stream, from Hello to its end.
    async fn play(&mut self) -> Result<(), Status> {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        // A send fails only on a stream that has ended, and then the next read says why.
        let send = |hello, moves| {
            _ = outbox.send(BotMessage {
                hello,
                moves,
                ..BotMessage::default()
            })
        };
        let hello = Hello {
            token: self.token.clone(),
            max_matches: strategy::MAX_MATCHES,
            accepts_params: strategy::ACCEPTS_PARAMS,
            ignores_ends: true,
            ..Hello::default()
        };
        send(Some(hello), Vec::new());
        let mut referee = RefereeClient::new(self.endpoint.connect_lazy());
        let response = referee.play(UnboundedReceiverStream::new(outgoing)).await?;
        let mut incoming = response.into_inner();

        let mut matches = HashMap::new();
        while let Some(message) = incoming.message().await? {
            self.failures = 0;
            for end in message.ends {
                matches.remove(&end.match_id);
            }
            for start in message.starts {
                matches.insert(start.match_id, self.new_match(start)?);
            }
            let mut moves = Vec::new();
            for observation in &message.observations {
                let game = matches
                    .get_mut(&observation.match_id)
                    .ok_or_else(|| Status::internal("an observation came before its start"))?;
                moves.push(answer(observation, game));
            }
            if !moves.is_empty() {
                send(None, moves);
            }
        }
        Ok(())
    }

    fn new_match(&self, start: MatchStart) -> Result<Match, Status> {
        let params = match start.params.as_str() {
            "" => Rc::clone(&self.params),
            json => Rc::new(
                serde_json::from_str(json).map_err(|error| Status::from_error(error.into()))?,
            ),
        };
        Ok(Match {
            random: fastrand::Rng::with_seed(start.seed.into()),
            start,
            params,
            move_time: Duration::ZERO,
            bank: Duration::ZERO,
            note: String::new(),
            metrics: HashMap::new(),
        })
    }
}

/// A panic gives up this match only.
fn answer(observation: &Observation, game: &mut Match) -> Move {
    game.move_time = Duration::from_millis(observation.move_time_ms.into());
    game.bank = Duration::from_millis(observation.bank_ms.into());
    let chosen = catch_unwind(AssertUnwindSafe(|| match &observation.view {
        Some(View::BalloonCup(view)) => Ok(strategy::play_balloon_cup(view, game)),
        Some(View::Pickomino(view)) => Ok(strategy::play_pickomino(view, game)),
        Some(View::Custom(json)) => Ok(strategy::play_custom(&CustomView::parse(json)?, game)),
        _ => Err(format!("this bot does not play {}", game.start.game)),
    }));
    let choice = match chosen.unwrap_or_else(|panic| Err(describe(panic.as_ref()))) {
        Ok(index) => Choice::Index(index.try_into().unwrap_or(u32::MAX)),
        Err(reason) => Choice::Error(cut(reason, MAX_TEXT_BYTES)),
    };
    Move {
        observation_id: observation.id,
        choice: Some(choice),
        note: cut(mem::take(&mut game.note), MAX_TEXT_BYTES),
        metrics: mem::take(&mut game.metrics),
    }
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let literal = panic.downcast_ref::<&str>().copied();
    format!("panic: {}", formatted.or(literal).unwrap_or("no message"))
}

/// At most `max_bytes` of the text, marked if it lost its end.
fn cut(mut text: String, max_bytes: usize) -> String {
    if text.len() > max_bytes {
        while text.len() > max_bytes - CUT_MARK.len() {
            text.pop();
        }
        text.push_str(CUT_MARK);
    }
    text
}
