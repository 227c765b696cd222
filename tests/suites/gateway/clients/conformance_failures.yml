# A client's roots never reach a server, which may take them as the folders that it is allowed.
server:
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
