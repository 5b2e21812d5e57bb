#!/bin/bash
# What gimlet ci says of each regression, and then of the commit that fixes it, with one campaign
# folder for both, as a cache would keep it. SECONDS_EACH and FIX_SECONDS are their budgets.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra cases <<<"${SUBJECTS:-$(cd "$BENCH/regressions" && basename -s .sh ./*.sh | xargs)}"

# The build command. No regression changes a header, so an object is kept for each source text.
# shellcheck disable=SC2086 # Recipes hold lists of words and patterns.
build_tree() {
  local source object objects=() compile="$CC -O2 -g -fsanitize=address -w $OPTIONS"
  [ -e _build ] || cp -r "$CONFIGURED" _build
  for source in $SOURCES; do
    object=$OBJECTS/$(basename "$source" .c)-$(cksum <"$source" | tr ' ' -).o
    [ -f "$object" ] || $compile -c "$source" -o "$object" || return
    objects+=("$object")
  done
  $compile -fsanitize=fuzzer "$HARNESS_SOURCE" "${objects[@]}" $LIBS -lm -o _build/program
}

# judge CASE WORK OPTION...: prints the exit status, where the case's bug stands, how many other
# findings there are and how many of those fail the run, and the changed blocks reached and marked.
judge() {
  local status=0
  # shellcheck disable=SC2016 # The build's shell expands it.
  BUILD="$(declare -f build_tree); build_tree" gimlet ci --repo "$2/src" --base HEAD~1 \
    --build 'bash -c "$BUILD"' -i "$CACHE/$1/seeds" -o "$2/out" --seed 1 "${@:3}" \
    -- _build/program >&2 || status=$?
  [ "$status" != 2 ] || return
  jq -r --arg status "$status" --arg site "$SITE" '
    def is_case: [.stack[:5][].function] | any(IN($site | split(" ")[]));
    [$status, (first(.findings[] | select(is_case).standing) // "not-found"),
      (.findings | map(select(is_case | not)) | length, (map(select(.fails)) | length)),
      .patch.reached, .patch.blocks] | join(" ")' "$2/out/ci.json"
}

both_ways() (
  local work=$CACHE/$1/ci regression
  prepare "$1"
  recipe "$1"
  OBJECTS=$CACHE/ci-objects/$PACKAGE-$(cat "$GIMLET_HOME"/lib/gimlet/gcc-*/gimlet.so | cksum | tr ' ' -)
  export OBJECTS SOURCES OPTIONS LIBS CONFIGURED=$CACHE/$1/src/_build HARNESS_SOURCE=$BENCH/harnesses/$HARNESS.c
  rm -rf "$work"
  mkdir -p "$OBJECTS" "$work"
  git clone --quiet "$CACHE/$1/src" "$work/src"
  regression=$(judge "$1" "$work" --time "${SECONDS_EACH:-300}" --base-time "${FIX_SECONDS:-60}" --stop-on-crash) || exit
  git -C "$work/src" -c user.name=benchmark -c user.email=benchmark@example.invalid \
    -c commit.gpgsign=false revert --no-edit HEAD >&2
  printf '%s ' "$regression"
  judge "$1" "$work" --time "${FIX_SECONDS:-60}"
)

for subject in "${cases[@]}"; do
  once ci "$subject" both_ways "$subject"
done

printf '\n| Case | Commit | Exit | Its bug | Other findings | Those that fail | Blocks reached |\n'
echo '|---|---|---|---|---|---|---|'
for subject in "${cases[@]}"; do
  read -ra row < <(column ci "$subject" 2-)
  printf '| %s | %s | %s | %s | %s | %s | %s of %s |\n' \
    "$subject" regression "${row[@]:0:6}" "$subject" fix "${row[@]:6}"
done
