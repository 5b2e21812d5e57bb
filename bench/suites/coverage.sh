#!/bin/bash
# Branches taken and runs a second, after the same CPU time, on each library.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS:-cjson expat libpng libxml2 pcre2 tiff}"
read -ra contenders <<<"${CONTENDERS:-gimlet libfuzzer afl}"
seconds=${SECONDS_EACH:-30}

# trial SUBJECT CONTENDER N: prints branches, runs a second and the fuzzer's megabytes. The first
# trial also keeps the corpus as it stood at some marks, for the plot.
trial() {
  local work cpu megabytes marks='' mark
  work=$(mktemp -d)
  contender "$2"
  fuzz_command "$1" '' "$work" "$3" 4096
  [ "$3" != 1 ] || marks=${MARKS-1,3,8,16}
  "$METER" -m "$marks" -x "cp -al '$CORPUS' '$work/at-'\$1" "$seconds" "$work/meter" "${COMMAND[@]}" \
    >"$work/log" 2>&1
  read -r cpu _ _ megabytes <"$work/meter"
  for mark in ${marks//,/ }; do
    [ ! -d "$work/at-$mark" ] || once timeline "$1 $2 $mark" branches "$1" "$work/at-$mark"
  done
  echo "$(branches "$1" "$CORPUS") $(ratio "$(runs_done "$work")" "$cpu") $megabytes $cpu"
  rm -rf "$work"
}

middle() {
  column coverage "$1 $2" "$3" | median
}

# table TITLE FIELD
table() {
  local subject name
  printf '\n| %s |' "$1"
  printf ' %s |' "${contenders[@]}"
  printf '\n|---|%s\n' "$(printf -- '---|%.0s' "${contenders[@]}")"
  for subject in "${subjects[@]}"; do
    printf '| %s |' "$subject"
    for name in "${contenders[@]}"; do
      printf ' %s |' "$(column coverage "$subject $name" "$2" | awk '{ printf "%.0f\n", $1 }' | spread)"
    done
    echo
  done
}

against_better_peer() {
  ratio "$(middle "$1" gimlet 4)" "$(printf '%s\n' "$(middle "$1" libfuzzer 4)" "$(middle "$1" afl 4)" |
    sort -g | tail -n 1)"
}

summary() {
  local subject peer
  echo
  for subject in "${subjects[@]}"; do
    echo "Branches against the better peer, $subject: $(against_better_peer "$subject")"
  done
  echo "Geometric mean: $(for subject in "${subjects[@]}"; do against_better_peer "$subject"; done | geometric_mean)"
  for peer in libfuzzer afl; do
    echo "Runs a second against $peer, on cJSON, expat and libpng: $(for subject in cjson expat libpng; do
      ratio "$(middle "$subject" gimlet 5)" "$(middle "$subject" "$peer" 5)"
    done | geometric_mean)"
  done
  echo "Gimlet's own megabytes on libxml2: $(column coverage 'libxml2 gimlet' 6 | spread)"
  "$BENCH/plot" "$RESULTS" >"$RESULTS/coverage.svg"
}

for ((n = 1; n <= TRIALS; n++)); do
  for subject in "${subjects[@]}"; do
    for name in "${contenders[@]}"; do
      once coverage "$subject $name $n" trial "$subject" "$name" "$n"
    done
  done
done
table Branches 4
table 'Runs a second' 5
[ -n "${SUBJECTS:-}${CONTENDERS:-}" ] || summary
