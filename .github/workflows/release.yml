name: Release
on:
  release:
    types: [published]
permissions:
  contents: read
jobs:
  names:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      systems: ${{ steps.names.outputs.systems }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: evaluator check
      - id: names
        run: |
          systems=$(python .github/names.py systems)
          echo "systems=$systems" >> "$GITHUB_OUTPUT"

  # These runs are evidence. The boards change only when a pull request stores one.
  run:
    needs: names
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        system: ${{ fromJSON(needs.names.outputs.systems) }}
        shard: [1, 2, 3, 4]
    env:
      SYSTEM: ${{ matrix.system }}
      SHARD: ${{ matrix.shard }}/4
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          tools: true
          imported-sets: true
      - run: submissions run "$SYSTEM" --shard "$SHARD"
      - uses: actions/upload-artifact@v4
        with:
          name: run-${{ matrix.system }}-${{ matrix.shard }}
          # Traces quote the corpora.
          path: |
            runs
            !runs/**/*.trace.jsonl
  score:
    needs: run
    if: ${{ !cancelled() && needs.run.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          imported-sets: true
      - uses: actions/download-artifact@v4
        with:
          pattern: run-*
          merge-multiple: true
          path: runs
      - run: evaluator score runs --format md >> "$GITHUB_STEP_SUMMARY"

  wheel:
    needs: names
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip wheel -q --no-deps --wheel-dir dist .
      - env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: gh release upload "$TAG" dist/*.whl --clobber --repo "$GITHUB_REPOSITORY"

  hub:
    needs: names
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: hub
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          imported-sets: true
      - name: Publish to the organisation in groundtruth/publishing/addresses.py
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: groundtruth publish
