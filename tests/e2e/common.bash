# Shared by the end-to-end tests. Each test runs in an empty folder of its own, with Gimlet on PATH.
# shellcheck shell=bash disable=SC2154 # Bats sets status and output.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
TARGETS=$ROOT/tests/targets
export GIMLET_HOME=${GIMLET_HOME:-$ROOT/build} PLAIN_CC=${PLAIN_CC:-gcc} PLAIN_CXX=${PLAIN_CXX:-g++}
export PATH=$GIMLET_HOME/bin:$PATH PKG_CONFIG_PATH=$GIMLET_HOME/lib/pkgconfig
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.invalid
unset ASAN_OPTIONS LSAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS
# gimlet ci would take its base from the service that runs these tests.
unset "${!GITHUB_@}" "${!CI_@}" CHANGE_TARGET GIT_PREVIOUS_SUCCESSFUL_COMMIT

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

needs_zydis() {
  [ "${HAVE_ZYDIS:-1}" = 1 ] || skip 'built without Zydis'
}

# harness FILE [FLAG]...: builds tests/targets/FILE into ./program, with a main() for its harness.
harness() {
  local compiler=gimlet-cc source=$1
  shift
  [[ $source == *.cc ]] && compiler=gimlet-c++
  "$compiler" -O1 -fsanitize=fuzzer "$TARGETS/$source" -o program "$@"
}

# seed NAME FORMAT [ARGUMENT]...: writes seeds/NAME with printf.
seed() {
  mkdir -p seeds
  # shellcheck disable=SC2059 # The format is the caller's.
  printf "${@:2}" >"seeds/$1"
}

# commit MESSAGE: commits everything in the current folder, making it a repository if need be.
commit() {
  [ -d .git ] || git init --quiet --initial-branch=main
  git add --all
  git commit --quiet --allow-empty --message "$1"
}

# says TEXT: the last `run` printed TEXT.
says() {
  [[ $output == *"$1"* ]] || { echo "expected: $1" && return 1; }
}

# same ACTUAL EXPECTED
same() {
  [ "$1" = "$2" ] || { printf 'expected: %s\n  actual: %s\n' "$2" "$1" && return 1; }
}

# findings [FOLDER]: the names of a campaign's findings, without their hashes, on one line.
findings() {
  find "${1:-out}/findings" -mindepth 1 -maxdepth 1 -printf '%f\n' | sed 's/-[0-9a-f]*$//' |
    LC_ALL=C sort | paste -sd ' '
}

# eventually COMMAND...: waits up to 30 s for the command to succeed.
eventually() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.05
  done
  echo "never happened: $*"
  return 1
}
