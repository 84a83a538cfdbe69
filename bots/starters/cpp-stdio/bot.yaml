protocol: stdio
build: |
  cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
  cmake --build build --config Release --parallel 2
command: build/bot
params:
  noise: 0  # up to this much is added at random to the value of each move
