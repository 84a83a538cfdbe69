build: |
  go run ./generate
  go build -buildvcs=false -o build/ .
command: build/bot
params:
  noise: 0  # up to this much is added at random to the value of each move
