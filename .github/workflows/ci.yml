name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm
      options: --privileged # real clients run in a network namespace that has only loopback
    steps:
      - uses: actions/checkout@v4
      - name: Install the tools that setup-micromamba unpacks with
        run: apt-get update -qq && apt-get install -qqy --no-install-recommends bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run the checks
        run: |
          git config --global --add safe.directory "$PWD"
          bash .ci/run
