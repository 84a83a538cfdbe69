version: v2
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-ts_proto
    out: gen
    strategy: all
    opt:
      - importSuffix=.js
      - oneof=unions-value
      - outputJsonMethods=false
      - outputServices=grpc-js
      - removeEnumPrefix=true
