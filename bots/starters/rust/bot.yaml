build: cargo build --release --target-dir target
command: target/release/bot
params:
  noise: 0  # up to this much is added at random to the value of each move
