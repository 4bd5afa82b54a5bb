name: Checks

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      WOELIB_DATA: ${{ github.workspace }}/../outside-data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Download the wevid data
        run: |
          make .venv/.ready
          .venv/bin/python -c "from woelib import downloads as d; [d.fetch(name) for name in d.SHA256]"
      - run: .ci/run
