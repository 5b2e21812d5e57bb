#!/bin/bash
# What the four checks of gimlet ci cost the search, and the error branches that failed calls reach.
# Writes bench/figures/checks.md.
set -euo pipefail
# shellcheck source=bench/lib.sh
. "$(dirname "$0")/../lib.sh"

SUBJECTS=${SUBJECTS:-cjson expat libpng libxml2}
SECONDS_EACH=${SECONDS_EACH:-60}
ALL=uninitialized,injected,behavior,slowdown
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

# judge SUBJECT CHECKS SEED FOLDER: runs gimlet ci on a commit that adds a harmless statement to the
# harness. Every input runs that, so every input is a candidate for every check.
judge() (
  local objects
  objects=$(dirname "$(program "$1" gimlet)")
  recipe "$1"
  mkdir -p "$4/tree"
  cd "$4/tree"
  cp "$(harness_source)" harness.c
  echo program >.gitignore
  git init --quiet
  git add . && git_as_benchmark commit --quiet --message base
  sed -i '/^int LLVMFuzzerTestOneInput/,/{/s/{/{ static volatile int runs; runs = 1;/' harness.c
  gimlet ci --base HEAD --check "$2" --time "$SECONDS_EACH" --seed "$3" --sanitize none \
    -i "$CACHE/$1/seeds" -o "$4/out" --build "\$CC -O2 -w -fsanitize=fuzzer -I'$BENCH/harnesses' \
      ${OPTIONS//-I/-I$CACHE/$1/src/} harness.c '$objects'/*.o $LIBS -lm -o program" \
    -- ./program >"$4/log" 2>&1 </dev/null || [ $? = 1 ]
)

# trial SUBJECT CHECKS SEED: runs a second, the error branches reached, of those that test a call
# and whose condition ran how many were reached and how many there are, and the false alarms.
trial() {
  local work=$RESULTS/checks/$1-${2%%,*}-$3
  rm -rf "$work"
  judge "$@" "$work" || return
  lines_run "$work/out" | awk -v speed="$(jq '.execs / .seconds | floor' "$work/out/ci.json")" \
    -v alarms="$(jq '.new + .newly_reachable + .behavior + .slowdowns | length' "$work/out/ci.json")" '
    NR == FNR { ran[$1] = 1; next }
    { reached += $2 in ran }
    $3 && $1 in ran { tests++; failed += $2 in ran }
    END { print speed, reached + 0, failed + 0, tests + 0, alarms }' - "$CACHE/$1/error-branches"
}

figure() {
  column checks "$1 $2" "$3" | median
}

# The two run side by side, so that other load on the machine slows them alike.
for subject in $SUBJECTS; do
  program "$subject" gimlet >/dev/null
  [ -f "$CACHE/$subject/error-branches" ] || error_branches "$subject" >"$CACHE/$subject/error-branches"
  for seed in $(seq "$TRIALS"); do
    once checks "$subject none $seed" trial "$subject" none "$seed" &
    once checks "$subject $ALL $seed" trial "$subject" "$ALL" "$seed"
    wait $!
  done
done

speeds() {
  header Library 'Runs a second, off' On 'Share kept' 'False alarms'
  for subject in $SUBJECTS; do
    row "$(named "$subject")" "$(figure "$subject" none 4)" "$(figure "$subject" "$ALL" 4)" \
      "$(ratio "$(figure "$subject" "$ALL" 4)" "$(figure "$subject" none 4)")" \
      "$(column checks "$subject $ALL" 8 | awk '{ sum += $1 } END { print sum }')"
  done
}

branches_reached() {
  header Library 'Error branches reached, off' On 'Of those that need a failed call, off' On
  for subject in $SUBJECTS; do
    row "$(named "$subject")" "$(figure "$subject" none 5)" "$(figure "$subject" "$ALL" 5)" \
      "$(figure "$subject" none 6) of $(figure "$subject" none 7)" \
      "$(figure "$subject" "$ALL" 6) of $(figure "$subject" "$ALL" 7)"
  done
}

figures checks <<END
## The checks for bugs that do not crash

\`bench/suites/checks.sh\` runs \`gimlet ci\` on a harmless commit that every input runs, with all four
checks off and on, side by side. The libraries are built at \`-O2\` without ASan. The figures are medians
of $TRIALS trial(s) of $SECONDS_EACH s of wall time on a shared machine. The two searches take different
paths, so the cost of a run differs too.

$(speeds)

An error branch is one that the classifier names, and it is reached if its first line ran. It counts as
needing a failed call if its condition ran and the lines around it speak of allocating or opening, which
is a rough test.

$(branches_reached)
END
