name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # The pinned compile errors are worded as this version words them.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v2
      # The corpus is other people's text, so it is kept in a repository of its own.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CORPUS_REPOSITORY }}
          path: target/corpus
      - run: .ci/run
        env:
          MCP_BINDGEN_CORPUS: target/corpus
