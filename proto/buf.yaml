version: v2
lint:
  use:
    - STANDARD
    - COMMENT_MESSAGE
    - COMMENT_ENUM
    - COMMENT_SERVICE
    - COMMENT_RPC
  except:
    # One stream carries BotMessage and RefereeMessage, which say more than PlayRequest and PlayResponse.
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
    - SERVICE_SUFFIX
breaking:
  use:
    - FILE
