#!/usr/bin/env bash
# Builds the release archives and their checksums into dist/. `make dist` supplies the arguments.
#
#   scripts/dist.sh VERSION LDFLAGS OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1 ldflags=$2
shift 2

rm -rf dist
for platform; do
  name=atombench-$version-${platform/\//-}
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
    go build -trimpath -ldflags "-s -w $ldflags" -o "dist/$name/" ./cmd/bench
  cp -R LICENSE README.md docs examples "dist/$name"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
  echo "dist/$name.tar.gz"
done

cd dist
# macOS has only shasum, and a slim Linux only sha256sum.
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >SHA256SUMS
echo dist/SHA256SUMS
