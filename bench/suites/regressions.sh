#!/bin/bash
# CPU seconds from the command's start until a regression's bug is on disk. A miss counts as the cap.
# PARTS chooses among: race, long, published, hits and buried.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra cases <<<"${SUBJECTS:-$(cd "$BENCH/regressions" && basename -s .sh ./*.sh | xargs)}"
read -ra contenders <<<"${CONTENDERS:-guided unaimed libfuzzer}"
read -ra few <<<"${FEW_SUBJECTS:-cjson-1 libpng-1 libpng-3}"
parts=" ${PARTS:-race long published hits buried} "
cap=${SECONDS_EACH:-60}

# A larger commit around the reversal, which also rewrites an assignment in every 150 lines of the
# source. Only the base differs, so the program is the one that the other contenders fuzz.
buried_diff() (
  local diff=$CACHE/$1/buried.diff copy=$PROGRAMS/buried source
  [ -s "$diff" ] || {
    recipe "$1"
    rm -rf "$copy"
    git clone --quiet "$CACHE/$1/src" "$copy"
    cd "$copy"
    git checkout --quiet HEAD~1
    # shellcheck disable=SC2086 # A list of patterns.
    for source in $SOURCES; do
      awk '/^[ \t]+[a-z_>.-]+ = .*;$/ && NR >= due { sub(/;$/, " + 0;"); due = NR + 150 } 1' "$source" >changed
      mv changed "$source"
    done
    git diff -R main >"$diff"
  }
  echo "$diff"
)

# trial CASE CONTENDER N CAP: prints seconds, and 1 if the bug was found.
trial() {
  local work options=(--repo "$CACHE/$1/src") cpu matched
  work=$(mktemp -d)
  prepare "$1"
  case $2 in
  libfuzzer | unaimed) options=() ;;
  buried) options+=(--patch "$(buried_diff "$1")") ;;
  *) options+=(--patch HEAD --aim "$2") ;;
  esac
  contender "$([ "$2" = libfuzzer ] && echo libfuzzer || echo gimlet)"
  fuzz_command "$1" -asan "$work" "$3" '' "${options[@]}"
  "$METER" -u "$FINDINGS" -g "$(site_pattern "$1")" "$4" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ matched _ <"$work/meter"
  if [ "$matched" = 1 ]; then echo "$cpu 1"; else echo "$4 0"; fi
  rm -rf "$work"
}

# hits CASE METHOD N: thousands of hits on the patch in a fixed time, as the paper counts them.
hits() {
  local work=$PROGRAMS/hits
  rm -rf "$work" && mkdir "$work"
  contender gimlet
  fuzz_command "$1" -asan "$work" "$3" '' --repo "$CACHE/$1/src" --patch HEAD --aim "$2" --without minimizing
  "$METER" "$cap" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  jq '.patch.hits / 1000 | round' "$work/out/stats.json"
}

hit_table() {
  local n subject name methods=(off marking marking-8 reverse-marking guided)
  printf '\n| Thousand hits on the patch |%s\n|---|---|---|---|---|---|\n' "$(printf ' %s |' "${methods[@]}")"
  for subject in "${few[@]}"; do
    printf '| %s |' "$subject"
    for name in "${methods[@]}"; do
      for ((n = 1; n <= TRIALS; n++)); do once hits "$subject $name $n" hits "$subject" "$name" "$n"; done
      printf ' %s |' "$(column hits "$subject $name" 4 | spread)"
    done
    echo
  done
}

# race CASE... for each of $contenders.
race() {
  local n subject name
  for ((n = 1; n <= TRIALS; n++)); do
    for subject; do
      for name in "${contenders[@]}"; do
        once regressions "$subject $name $n" trial "$subject" "$name" "$n" "$cap"
      done
    done
  done
  printf '\n| Seconds to the bug |%s\n' "$(printf ' %s |' "${contenders[@]}")"
  printf '|---|%s\n' "$(printf -- '---|%.0s' "${contenders[@]}")"
  for subject; do
    printf '| %s |' "$subject"
    for name in "${contenders[@]}"; do
      printf ' %s, %s found |' "$(column regressions "$subject $name" 4 | spread)" "$(finds "$subject $name")"
    done
    echo
  done
}

finds() {
  column regressions "$1" 5 | grep -c 1 || true
}

# lead PEER: over the cases that any contender found.
lead() {
  local subject
  for subject in "${cases[@]}"; do
    [ "$(finds "$subject")" = 0 ] || ratio "$(column regressions "$subject $1" 4 | median)" \
      "$(column regressions "$subject guided" 4 | median)"
  done | geometric_mean
}

# Each case that the race never found gets one run of five minutes.
long() {
  local subject found=0
  for subject in "${cases[@]}"; do
    [ "$(finds "$subject guided")" != 0 ] || once long "$subject" trial "$subject" guided 6 300
    [ "$(finds "$subject guided")$(column long "$subject" 3)" = 00 ] || found=$((found + 1))
  done
  echo "Found within five minutes: $found of ${#cases[@]}"
}

if [[ $parts == *' race '* ]]; then
  race "${cases[@]}"
  [ -n "${CONTENDERS:-}" ] ||
    printf '\nSooner than libFuzzer: %s\nSooner than unaimed: %s\n' "$(lead libfuzzer)" "$(lead unaimed)"
fi
[[ $parts != *' long '* ]] || long
if [[ $parts == *' published '* ]]; then
  contenders=(off marking marking-8 reverse-marking)
  race "${few[@]}"
fi
[[ $parts != *' hits '* ]] || hit_table
if [[ $parts == *' buried '* ]]; then
  contenders=(buried)
  race "${few[@]}"
fi
