# The pull request is data. What is installed and run is the branch that it would be merged into,
# with a token that can only read, and no secrets.
name: Submission
on:
  pull_request:
    paths: [submissions/systems/**, submissions/trust.toml]
permissions:
  contents: read
concurrency:
  group: submission-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          path: proposed
          fetch-depth: 2
          persist-credentials: false
      - name: Check out the base branch, which is the first parent of the merge
        run: git -C proposed worktree add --detach ../base HEAD^1
      - uses: ./base/.github/actions/install
        with:
          checkout: base
          imported-sets: true
      - name: Check, score, and show the change to the boards
        run: evaluator review proposed >> "$GITHUB_STEP_SUMMARY"
