name: Nightly
on:
  schedule:
    - cron: 17 3 * * *
  workflow_dispatch:
permissions:
  contents: read
jobs:
  names:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      samples: ${{ steps.names.outputs.samples }}
      datasets: ${{ steps.names.outputs.datasets }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - id: names
        run: |
          samples=$(python .github/names.py samples)
          datasets=$(python .github/names.py datasets)
          printf '%s\n' "samples=$samples" "datasets=$datasets" >> "$GITHUB_OUTPUT"
  smoke:
    needs: names
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.names.outputs.samples) }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          tools: true
      - run: python .github/trusted_code.py withhold
      - name: Install the tool, and see that it still gives its stored answers
        env:
          SYSTEM: ${{ matrix.system }}
          CORPUS: ${{ matrix.corpus }}
        run: evaluator verify "$SYSTEM" --corpus "$CORPUS" --sample 20
  gold:
    needs: names
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        dataset: ${{ fromJSON(needs.names.outputs.datasets) }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          tools: true
      - env:
          DATASET: ${{ matrix.dataset }}
        run: groundtruth verify "$DATASET"
  # CI sweeps the current datasets and the dev twins. These are the earlier ranked versions.
  kept:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
        with:
          extras: dev
      - run: python .github/trusted_code.py withhold
      - run: >-
          pytest -m heavy tests/groundtruth/building/test_released.py
          tests/evaluator/scoring/test_released_datasets.py
