#!/bin/bash
# What the checks for uninitialised reads and failed calls cost, and the error branches that failed
# calls reach. Writes bench/figures/checks.md.
set -euo pipefail
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/../lib.sh"

SUBJECTS=${SUBJECTS:-cjson expat libpng libxml2}
SECONDS_EACH=${SECONDS_EACH:-60}
TESTS_A_CALL='(alloc|ALLOC|strn?dup|fopen|[Oo]ut.of.memory|NO_MEMORY|ErrMemory|allocation fail)'

# lines_run CAMPAIGN: FILE:LINE for each line that its corpus runs.
lines_run() {
  gimlet report "$1" --lcov "$1/lcov" >/dev/null 2>&1
  awk -F '[:,]' '$1 == "SF" { file = $2 } $1 == "DA" && $3 > 0 { print file ":" $2 }' "$1/lcov"
}

# error_branches SUBJECT: FILE:LINE of each error branch's condition and of its first line, and 1
# if the lines around the condition speak of an allocation or of opening a file.
error_branches() (
  recipe "$1"
  cd "$CACHE/$1/src"
  # shellcheck disable=SC2086 # A list of patterns.
  gimlet errors scan --json $SOURCES | jq -r '.branches[] | select(.error) | "\(.file) \(.line)"' |
    while read -r file line; do
      awk -v at="$line" -v file="$(realpath "$file")" -v call="$TESTS_A_CALL" '
        NR >= at - 1 && NR <= at + 2 && $0 ~ call { needs = 1 }
        NR > at && !body && !/^[ \t]*\{?[ \t]*$/ { body = NR }
        NR > at + 3 { exit }
        END { print file ":" at, file ":" body, needs + 0 }' "$file"
    done
)

# trial SUBJECT CHECKS SEED: runs a second, the error branches reached, and of those that test
# a call and whose condition ran, how many were reached and how many there are.
trial() {
  local out=$CACHE/$1/checks-$2-$3 program
  program=$(program "$1" gimlet)
  rm -rf "$out"
  gimlet fuzz --check "$2" --time "$SECONDS_EACH" --seed "$3" -i "$CACHE/$1/seeds" \
    -o "$out" -- "$program" >/dev/null 2>&1 || [ $? = 1 ]
  [ -f "$CACHE/$1/error-branches" ] || error_branches "$1" >"$CACHE/$1/error-branches"
  lines_run "$out" | awk -v speed="$(jq '.execs / .seconds | floor' "$out/stats.json")" '
    NR == FNR { ran[$1] = 1; next }
    { reached += $2 in ran }
    $3 && $1 in ran { tests++; failed += $2 in ran }
    END { print speed, reached + 0, failed + 0, tests + 0 }' - "$CACHE/$1/error-branches"
}

figure() {
  column checks "$1 $2" "$3" | median
}

for subject in $SUBJECTS; do
  for seed in $(seq "$TRIALS"); do
    for checks in none uninitialized,injected; do
      once checks "$subject $checks $seed" trial "$subject" "$checks" "$seed"
    done
  done
done

mkdir -p "$BENCH/figures"
{
  cat <<END
## Uninitialised reads and failed calls

\`bench/suites/checks.sh\` fuzzes each library at \`-O2\` without ASan, with both checks off and on. The
figures are medians of $TRIALS trial(s) of $SECONDS_EACH s. An error branch is one that the classifier
names, and it is reached if its first line ran. It counts as needing a failed call if its condition ran and the
lines around it speak of allocating or opening, which is a rough test.

| Library | Runs a second, off | On | Error branches reached, off | On | Of those that need a failed call, off | On |
|---|---|---|---|---|---|---|
END
  for subject in $SUBJECTS; do
    row="| $subject |"
    for field in 4 5; do
      for checks in none uninitialized,injected; do
        row+=" $(figure "$subject" "$checks" "$field") |"
      done
    done
    for checks in none uninitialized,injected; do
      row+=" $(figure "$subject" "$checks" 6) of $(figure "$subject" "$checks" 7) |"
    done
    echo "$row"
  done
} >"$BENCH/figures/checks.md"
