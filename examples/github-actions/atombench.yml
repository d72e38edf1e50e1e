# Fails a pull request that makes a Redis recipe wrong, or slower.
#
# Copy this file to .github/workflows/, and set the four values under env. It
# runs the recipe from the base branch and from the pull request on one runner,
# so there is no baseline to store.
name: atombench

on:
  pull_request:

permissions:
  contents: read

env:
  # Your public copy of atombench, as owner/name. A repository variable would be empty in a fork's pull request.
  ATOMBENCH_REPOSITORY: your-name/atombench
  # Your recipe, and the workload and name that it declares.
  RECIPE: redis/lock.yaml
  WORKLOAD: lock
  STRATEGY: my-lock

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

      - name: Run the base branch's recipe
        run: |
          if [ -f "old/$RECIPE" ]; then
            # A base that breaks its claims (status 1) must not block the change that mends it.
            bench run --recipe "old/$RECIPE" --workload "$WORKLOAD" --strategy "$STRATEGY" --repeat 16 --out runs/old || [ $? -eq 1 ]
          fi

      - name: Run the pull request's recipe
        run: |
          bench run --recipe "new/$RECIPE" --workload "$WORKLOAD" --strategy "$STRATEGY" --repeat 16 --out runs/new \
            --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Compare them
        if: hashFiles('runs/old/result.json') != ''
        run: bench compare runs/old runs/new --max-slowdown 20% --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: atombench
          path: runs
