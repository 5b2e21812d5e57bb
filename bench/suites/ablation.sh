#!/bin/bash
# What each technique is worth: the search with just that one switched off, against the whole search.
# SWITCHES and AIMED_SWITCHES choose techniques, and SUBJECTS and CASES what they are tried on.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS-cjson expat libpng libsndfile libtasn1 libxml2 lua pcre2 tiff yajl}"
read -ra cases <<<"${CASES-cjson-1 libpng-1 libpng-3 libxml2-1 libxml2-3 tiff-1 unzip-2 unzip-3}"
read -ra switches <<<"${SWITCHES-comparisons encodings influence lengths checksums constants trimming \
  focus binary-mode gradual-growth splicing anchored-splicing words groups tokens ends rarity fresh-first \
  adaptive-timeout growth limits --errors=auto --errors=truncate}"
read -ra aimed_switches <<<"${AIMED_SWITCHES-aiming room nudging stack-depth branch-distances \
  leaders-first target-filter transplanting groups lengths influence growth limits ends}"
seconds=${SECONDS_EACH:-30} cap=${CAP:-60}

# without SWITCH: sets OFF to the options that switch it off. "nothing" stands for the whole search,
# and an option for itself.
without() {
  case $1 in
  nothing) OFF=() ;;
  --*) OFF=("$1") ;;
  *) OFF=(--without "$1") ;;
  esac
}

# edges SUBJECT SWITCH N: the program is the same on both sides, so its own count will do.
edges() {
  local work
  work=$(mktemp -d)
  without "$2"
  contender gimlet
  fuzz_command "$1" '' "$work" "$3" 4096 "${OFF[@]}"
  "$METER" "$seconds" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  jq .edges.covered "$work/out/stats.json"
  rm -rf "$work"
}

bug() {
  without "$2"
  time_to_bug "$1" gimlet "$3" "$cap" --repo "$CACHE/$1/src" --patch HEAD "${OFF[@]}"
}

# measure FUNCTION SUBJECT SWITCH...: every row is divided by the whole search, so that gets more trials.
measure() {
  local n switch
  for ((n = 1; n <= TRIALS + 2; n++)); do
    for switch in nothing "${@:3}"; do
      [[ $switch == nothing || $n -le $TRIALS ]] || continue
      once "ablation-$1" "$2 $switch $n" "$1" "$2" "$switch" "$n"
    done
  done
}

# table FUNCTION TITLE SUBJECTS SWITCH...: the whole search's medians, and each other as a multiple.
table() {
  local subject switch names=() whole=() cells label
  for subject in $3; do
    names+=("$(named "$subject")") whole+=("$(column "ablation-$1" "$subject nothing" 4 | spread)")
  done
  header "$2" "${names[@]}" 'Geometric mean'
  row 'the whole search' "${whole[@]}" ''
  for switch in "${@:4}"; do
    cells=()
    for subject in $3; do
      cells+=("$(printf '%.2f' "$(ratio "$(column "ablation-$1" "$subject $switch" 4 | median)" \
        "$(column "ablation-$1" "$subject nothing" 4 | median)")")")
    done
    label=without
    [[ $switch != --* ]] || label=with
    row "$label \`$switch\`" "${cells[@]}" "$(printf '%s\n' "${cells[@]}" | geometric_mean)"
  done
}

for subject in "${subjects[@]}"; do measure edges "$subject" "${switches[@]}"; done
for subject in "${cases[@]}"; do measure bug "$subject" "${aimed_switches[@]}"; done

figures ablation <<END
## What each technique is worth

Each row is the search with one technique switched off, as a multiple of the whole search. Trials: $TRIALS,
and two more of the whole search. A difference within the range of the first row means nothing.
\`--errors=truncate\` counts only the edges before an error, so its row is a lower bound.

$([ -z "${subjects[*]}" ] || table edges "Edges after $seconds CPU seconds" "${subjects[*]}" "${switches[@]}")

$([ -z "${cases[*]}" ] || table bug "CPU seconds to the bug, at most $cap" "${cases[*]}" "${aimed_switches[@]}")
END
