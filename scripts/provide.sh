#!/usr/bin/env bash
# Gets a program that the benchmark or its tests need, unless it is already there.
#
#   scripts/provide.sh server | redis-benchmark | browser | linter VERSION
#
# What is not installed system-wide lands in .tools/bin, which the Makefile adds to PATH.
# It never starts a service and never calls sudo.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$PATH:$tools/bin
redis_programs=(redis-server redis-cli redis-benchmark)

say() { echo "provide: $*" >&2; }

# first_of prints the path of the first of the given programs that exists.
first_of() {
  local program
  for program; do command -v "$program" && return; done
  return 1
}

has() { first_of "$@" >/dev/null; }

# unpack_debs NAME PACKAGE... unpacks the packages, and the dependencies that the system lacks,
# into .tools/NAME. With lists and a cache of its own, apt needs no root and changes nothing else.
unpack_debs() {
  local into=$tools/$1 state=$tools/apt deb
  shift
  local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  say "unpacking $* from apt into $into; nothing is installed system-wide"
  rm -rf "$state" && mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$into" || return
  # One broken source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --download-only --reinstall --no-install-recommends "$@" >&2 || return
  for deb in "$state"/cache/archives/*.deb; do dpkg-deb -x "$deb" "$into" || return; done
  rm -rf "$state"
}

# launcher NAME PATH puts the program .tools/NAME/PATH in .tools/bin, with the libraries beside it.
launcher() {
  local script=$tools/bin/${2##*/}
  [[ -x $tools/$1/$2 ]] && mkdir -p "$tools/bin" || return
  cat >"$script" <<EOF
#!/bin/sh
root=\$(dirname "\$(readlink -f "\$0")")/../$1
for dir in "\$root"/usr/lib/*-linux-* "\$root"/lib/*-linux-* "\$root"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="\$dir\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
done
exec "\$root/$2" "\$@"
EOF
  chmod +x "$script"
}

# conda_install NAME PACKAGE installs a package of conda-forge into .tools/NAME.
conda_install() {
  local conda
  conda=$(first_of micromamba mamba conda) || return
  say "installing $2 from conda-forge into $tools/$1"
  "$conda" create -q -y -p "$tools/$1" --override-channels -c conda-forge "$2" >&2 && mkdir -p "$tools/bin"
}

# Installing Debian's redis-server would also start one on port 6379, at this and every boot.
redis_by_apt() {
  has apt-get && unpack_debs redis redis-server redis-tools || return
  local program
  for program in "${redis_programs[@]}"; do launcher redis "usr/bin/$program" || return; done
}

redis_by_brew() {
  has brew || return
  say "running: brew install redis (which starts no service)"
  brew install redis >&2
}

redis_by_conda() {
  conda_install redis-conda redis-server || return
  local program
  for program in "${redis_programs[@]}"; do
    ln -sf "../redis-conda/bin/$program" "$tools/bin/" || return
  done
}

get_redis() {
  redis_by_apt || redis_by_brew || redis_by_conda || {
    say "could not get Redis by apt, Homebrew or conda: install Redis or Valkey, and put it on PATH"
    return 1
  }
}

# browser_works tries the browser that the tests would pick. Ubuntu's is a stub for a snap,
# which is missing in a container and elsewhere cannot read the tests' temporary files.
browser_works() {
  local browser dir page root_only=
  browser=$(first_of chromium chromium-browser google-chrome) && dir=$(mktemp -d) || return
  ((EUID)) || root_only=--no-sandbox
  echo '<p>legible</p>' >"$dir/page.html"
  page=$("$browser" --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
    ${root_only:+"$root_only"} --user-data-dir="$dir/profile" --dump-dom "file://$dir/page.html" 2>/dev/null) || true
  rm -rf "$dir"
  [[ $page == *legible* ]]
}

browser_by_apt() {
  has apt-get && ! grep -Eqs '^ID(_LIKE)?=.*ubuntu' /etc/os-release || return
  if ((EUID == 0)); then
    say "running: apt-get install chromium"
    apt-get -qq update >&2 || true
    DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends chromium >/dev/null
  else
    unpack_debs chromium chromium chromium-common && launcher chromium usr/lib/chromium/chromium
  fi
}

# The tests look on PATH, where a macOS application is not.
link_browser() {
  local browser
  browser=$(first_of google-chrome-stable /Applications/Chromium.app/Contents/MacOS/Chromium \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome") && mkdir -p "$tools/bin" || return
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$browser" >"$tools/bin/chromium" && chmod +x "$tools/bin/chromium"
}

browser_by_brew() {
  has brew || return
  say "running: brew install --cask google-chrome"
  brew install --cask google-chrome >&2 && link_browser
}

get_browser() {
  { link_browser || browser_by_apt || browser_by_brew; } && browser_works || {
    say "could not get a browser that works: install Chrome, or a Chromium that is not a snap, and put it on PATH"
    return 1
  }
}

# The linter's name carries its version, so that no other copy on PATH is taken for it.
get_linter() {
  local name=golangci-lint-$1
  if ! conda_install "$name" "golangci-lint=$1"; then
    say "building golangci-lint $1 into $tools/$name, which takes a few minutes"
    GOBIN=$tools/$name/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$1"
  fi
  mkdir -p "$tools/bin"
  ln -sf "../$name/bin/golangci-lint" "$tools/bin/$name"
}

case ${1-} in
server)
  [[ -n ${ATOMBENCH_SERVER-} ]] || has redis-server valkey-server || get_redis
  ;;
redis-benchmark)
  has redis-benchmark || get_redis
  ;;
browser)
  browser_works || get_browser
  ;;
linter)
  has "golangci-lint-$2" || get_linter "$2"
  ;;
*)
  say "usage: $0 server | redis-benchmark | browser | linter VERSION"
  exit 2
  ;;
esac
