# Fails a pull request that makes a Redis recipe wrong, or slower.
#
# Copy this file to .github/workflows/, and set the two values under env. The
# recipes of the base branch and of the pull request take turns in one run, so
# there is no baseline to store.
name: atombench

on:
  pull_request:

permissions:
  contents: read

env:
  # Your public copy of atombench, as owner/name. A repository variable would be empty in a fork's pull request.
  ATOMBENCH_REPOSITORY: your-name/atombench
  RECIPE: redis/lock.yaml

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash # which also turns on pipefail
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.ATOMBENCH_REPOSITORY }}
          path: atombench
      - uses: actions/setup-go@v5
        with:
          go-version-file: atombench/go.mod
          cache-dependency-path: atombench/go.sum

      - name: Install bench and a server
        run: |
          go install -C atombench ./cmd/bench
          sudo apt-get update
          sudo apt-get install --yes redis-server

      - name: Hold the pull request's recipe to its claims
        run: bench explore --recipe "new/$RECIPE" --out runs/claims --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Compare it with the base branch's
        run: |
          # The pull request that adds the recipe has nothing to be compared with.
          if [ -f "old/$RECIPE" ]; then
            bench compare "old/$RECIPE" "new/$RECIPE" --out runs/compare --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
          fi

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: atombench
          path: runs
