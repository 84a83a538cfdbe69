//! How the bot plays. Each game's function returns an index into the view's `legal_moves`.

use crate::connection::{CustomView, Match};
use crate::v1::balloon_cup_move::Action;
use crate::v1::{
    BalloonCupMove, BalloonCupTerrain, BalloonCupView, PickominoAction, PickominoFace,
    PickominoMove, PickominoView,
};

/// How many matches to play at once. Set it to 1 if the bot thinks by the clock.
pub const MAX_MATCHES: u32 = 256;

/// Lets tuning give each match its own params, with no restart. Set it to false if the bot keeps
/// anything that depends on them from one match to the next.
pub const ACCEPTS_PARAMS: bool = true;

/// Balloon Cup and Piñata.
pub fn play_balloon_cup(view: &BalloonCupView, game: &mut Match) -> usize {
    best(&view.legal_moves, |m| balloon_cup_value(view, m), game)
}

pub fn play_pickomino(view: &PickominoView, game: &mut Match) -> usize {
    best(&view.legal_moves, |m| pickomino_value(view, m), game)
}

/// Any other game, at random. `view.state` is what this seat may know, and the game's options are
/// JSON in `game.start.rules`.
pub fn play_custom(view: &CustomView, game: &mut Match) -> usize {
    game.random.usize(..view.legal_moves.len())
}

/// High cards go on our mountains and their plains, low cards on our plains and their mountains.
fn balloon_cup_value(view: &BalloonCupView, candidate: &BalloonCupMove) -> f64 {
    match &candidate.action {
        Some(Action::Place(place)) => {
            let tile = &view.tiles[place.tile as usize - 1];
            let mountain = tile.terrain() == BalloonCupTerrain::Mountain;
            let ours = place.side == view.seat;
            let height = f64::from(place.card.unwrap_or_default().value) - 7.0;
            if mountain == ours { height } else { -height }
        }
        Some(Action::Exchange(exchange)) => exchange.cards.len() as f64,
        Some(Action::Trade(_) | Action::Claim(_)) => 100.0,
        Some(Action::Decline(_)) | None => 0.0,
    }
}

/// Take a tile as soon as there is one. Until then, keep dice that beat a three, and like worms.
fn pickomino_value(view: &PickominoView, candidate: &PickominoMove) -> f64 {
    match candidate.action() {
        PickominoAction::Take => 100.0 + f64::from(candidate.tile),
        PickominoAction::Roll => {
            let gain = f64::from(candidate.total - view.total) - 3.0 * f64::from(candidate.dice);
            let worm = candidate.face() == PickominoFace::Worm;
            if worm { gain + 4.0 } else { gain }
        }
        _ => -100.0,
    }
}

/// The index of the first move with the highest value.
fn best<M>(moves: &[M], value_of: impl Fn(&M) -> f64, game: &mut Match) -> usize {
    let noise = game.number("noise", 0.0);
    let (mut best_index, mut best_value) = (0, f64::NEG_INFINITY);
    for (index, candidate) in moves.iter().enumerate() {
        let value = value_of(candidate) + noise * game.random.f64();
        if value > best_value {
            (best_index, best_value) = (index, value);
        }
    }
    game.note(format!("value {best_value:.1}"));
    game.metric("value", best_value);
    best_index
}
