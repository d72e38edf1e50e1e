#!/usr/bin/env bash
# Replaces docs/sample/ with the report of a default run and the named charts. `make sample` runs it.
#
#   scripts/sample.sh CHART...
set -euo pipefail
cd "$(dirname "$0")/.."

root=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The report quotes its command line, so the run is given no path of this machine.
cd "$work"
"$root/bin/bench" run
"$root/bin/bench" report runs/* --charts charts >/dev/null
mkdir sample
cp runs/*/report.html "${@/#/charts/}" sample

rm -rf "$root/docs/sample"
mv sample "$root/docs/sample"
