mod connection;
mod strategy;

/// The messages of the proto files.
#[allow(dead_code, clippy::all)]
mod v1 {
    tonic::include_proto!("tourney.v1");
}

use std::process::ExitCode;

// The worker answers the referee's pings while the strategy thinks on this thread.
#[tokio::main(worker_threads = 1)]
async fn main() -> ExitCode {
    match connection::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
