name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [check, docs, test, test-versions, test-spark]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install a font for the tests of Chinese names
        if: matrix.target == 'test'
        run: sudo apt-get update -qq && sudo apt-get install -qq fonts-noto-cjk
      - uses: actions/setup-java@v5
        if: matrix.target == 'test-spark'
        with:
          distribution: temurin
          java-version: "17"
      - run: make ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        if: matrix.target == 'docs'
        with:
          name: site
          path: site
