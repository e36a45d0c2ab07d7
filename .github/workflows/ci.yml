name: CI
on:
  push:
    branches: [main]
  pull_request:
    # submission.yml checks these.
    paths-ignore: [submissions/systems/**]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          tools: true
      - name: Withhold untrusted code from the tests. A fork is held to the base branch's list
        env:
          LISTED_AT: ${{ github.event.pull_request.head.repo.fork && 'HEAD^1' || 'HEAD' }}
        run: |
          git show "$LISTED_AT:.github/trusted-code.toml" > "$RUNNER_TEMP/trusted-code.toml"
          python .github/trusted_code.py withhold "$RUNNER_TEMP/trusted-code.toml"
      - name: Install micromamba, with which .ci/run gets actionlint
        uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
  score:
    strategy:
      fail-fast: false
      matrix:
        image: [windows-2025, macos-15]
    runs-on: ${{ matrix.image }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install -q -e .
      - name: See that Git changed no line ending, and so no digest
        run: git ls-files --eol | awk 'substr($1, 3) != substr($2, 3) { print; n++ } END { exit n > 0 }'
      - run: evaluator score
