build: |
  npm install --no-audit --no-fund
  npm run build
command: node --enable-source-maps build/src/connection.js
params:
  noise: 0  # up to this much is added at random to the value of each move
