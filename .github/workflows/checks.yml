name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements.lock
      - run: make setup PYTHON=python${{ matrix.python }}
      - run: make lint
        if: matrix.python == '3.11'
      # This comes first because it downloads the models, which the tests then use.
      - run: make reproduce PROFILE=sample
      - run: make test
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: sample-report-${{ matrix.python }}
          path: |
            build/sample
            !build/sample/private
