#!/bin/bash
# Branches taken and runs a second, after the same CPU time, on each library. With RELEASE_HOME and
# "release" among the CONTENDERS, another version of Gimlet takes part. TRIALS=0 prints what has been
# measured so far.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS:-cjson expat libpng libsndfile libtasn1 libxml2 lua pcre2 tiff yajl}"
read -ra contenders <<<"${CONTENDERS:-gimlet libfuzzer value-profile afl}"
seconds=${SECONDS_EACH:-30}

# trial SUBJECT CONTENDER N: prints branches, runs a second and the fuzzer's megabytes.
trial() {
  local work cpu megabytes
  work=$(mktemp -d)
  contender "$2"
  fuzz_command "$1" '' "$work" "$3" 4096
  "$METER" "$seconds" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ _ megabytes <"$work/meter"
  echo "$(branches "$1" "$CORPUS") $(ratio "$(runs_done "$work")" "$cpu") $megabytes"
  rm -rf "$work"
}

middle() {
  column coverage "$1 $2" 4 | median
}

# table TITLE FIELD DIVISOR
table() {
  local subject name cells
  header "$1" "${contenders[@]}"
  for subject in "${subjects[@]}"; do
    cells=()
    for name in "${contenders[@]}"; do
      cells+=("$(column coverage "$subject $name" "$2" | awk "{ printf \"%.0f\n\", \$1 / $3 }" | spread)")
    done
    row "$(named "$subject")" "${cells[@]}"
  done
}

best_peer() {
  local peer
  for peer in libfuzzer value-profile afl; do
    middle "$1" "$peer" | sed "s/\$/ $peer/"
  done | sort -g | awk 'END { print $2 }'
}

# A library is saturated if Gimlet and the best peer end within 3% of each other.
against_best_peer() {
  local best
  best=$(best_peer "$1")
  [ -z "$best" ] || ratio "$(middle "$1" gimlet)" "$(middle "$1" "$best")" | awk '$1 < 0.97 || $1 > 1.03'
}

# is_repeated SUBJECT CONTENDER: further trials go where they can change the lead.
is_repeated() {
  local best
  best=$(best_peer "$1")
  [ -z "$best" ] || [[ -n $(against_best_peer "$1") && ($2 == gimlet || $2 == "$best") ]]
}

most_trials() {
  cut -f 3 "$RESULTS/coverage.tsv" | sort -g | tail -n 1
}

against_release() {
  [ -z "$(middle "$1" release)" ] || ratio "$(middle "$1" gimlet)" "$(middle "$1" release)"
}

for ((n = 1; n <= TRIALS; n++)); do
  for subject in "${subjects[@]}"; do
    for name in "${contenders[@]}"; do
      ((n == 1)) || is_repeated "$subject" "$name" || continue
      once coverage "$subject $name $n" trial "$subject" "$name" "$n"
    done
  done
done

figures coverage <<END
## Coverage

Branches that each final corpus takes, by \`llvm-cov\`, after $seconds CPU seconds with inputs of up to 4,096
bytes and no sanitizer. A library on which Gimlet and the best peer end within 3% of each other counts as
saturated, and is left out of that mean. On the others, those two have up to $(most_trials) trials. A cell without a
range is one trial, and an empty one was not run.${RELEASE_NAME:+ The release is $RELEASE_NAME.}

$(table Branches 4 1)

$(header "Gimlet's lead, geometric mean" 'Open to tuning' 'Held out' All)
$(means 'over the best peer' against_best_peer "${subjects[@]}")
$([ -z "${RELEASE_HOME:-}" ] || means 'over the release' against_release "${subjects[@]}")

Each fuzzer runs inputs of its own choosing, and Gimlet chooses short ones.

$(table 'Thousand runs a second' 5 1000)
END
