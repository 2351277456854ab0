name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last is the default. scripts/other_builds.py finds the others on the PATH.
          python-version: |
            3.15
            3.14t
            3.11
      - run: sudo apt-get update && sudo apt-get install -y libsimde-dev
      - run: bash .ci/run
