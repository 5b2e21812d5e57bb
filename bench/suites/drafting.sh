#!/bin/bash
# Drafted harnesses against the benchmark's or the project's own: branches after the same CPU time.
# shellcheck disable=SC2086 # Recipes hold lists of words and patterns.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

DEVELOPED_ON='cjson expat jansson libpng libxml2 tiff'
KEPT_ASIDE='json-c lz4 pcre2 yajl'
read -ra subjects <<<"${SUBJECTS:-$DEVELOPED_ON $KEPT_ASIDE}"
read -ra cases <<<"${CASES-cjson-1 yajl-1 cjson-2}"
seconds=${SECONDS_EACH:-30}
ci_runs=${CI_RUNS:-300000}

# A recipe in drafting/ also sets HEADERS, and OWN to the sources of the harness to compare with.
# If that takes option bytes, OWN_PREFIX or OWN_SUFFIX zeros are added to its seeds.
recipe() {
  local file=$BENCH/drafting/$1.sh
  [ -f "$file" ] || file=$BENCH/regressions/$1.sh
  OPTIONS='' LIBS='' PATCH='' OWN_PREFIX=0 OWN_SUFFIX=0
  # shellcheck disable=SC2317 # Called by prepare.
  configure() { :; }
  # shellcheck source=/dev/null
  . "$file"
}

# library SUBJECT FLAVOUR: builds it once, and prints the archive's path.
library() (
  local objects=$CACHE/$1/library-$2
  flavour "$2"
  cd "$CACHE/$1/src"
  if [ ! -f "$objects/library.a" ]; then
    mkdir -p "$objects"
    compile_sources "$objects" >&2
    ar rcs "$objects/library.a" "$objects"/*.o
  fi
  echo "$objects/library.a"
)

# link SUBJECT FLAVOUR PROGRAM SOURCE...
link() (
  flavour "$2"
  cd "$CACHE/$1/src"
  $COMPILE -w $OPTIONS "${@:4}" $MAIN "$(library "$1" "$2")" $LIBS -lm -lstdc++ -o "$3" >&2
)

# draft SUBJECT: prints the CPU seconds that drafting took and the draft's lines, 0 if there is none.
draft() (
  local archive flag flags=() output=$RESULTS/draft-$1.c TIMEFORMAT='%U %S' took
  archive=$(library "$1" gimlet-asan)
  for flag in $OPTIONS; do flags+=("${flag:0:2}" "${flag:2}"); done
  cd "$CACHE/$1/src"
  rm -f "$output"
  took=$({ time gimlet harness $HEADERS "${flags[@]}" -i ../seeds --time "${DRAFTING_TIME:-100}" \
    -o "$output" -- "$archive" $LIBS >"${output%.c}.log" 2>&1 || true; } 2>&1)
  echo "$(awk '{ printf "%.0f", $1 + $2 }' <<<"$took") $(grep -sc '' "$output" || echo 0)"
)

count_taken() {
  gcov --branch-probabilities --json-format --stdout ./*.gcno 2>/dev/null |
    jq --slurp '[.[].files[].lines[].branches[] | select(.count > 0)] | length'
}

# trial SUBJECT SIDE N: prints the library's branches that the corpus takes, and how many findings.
trial() {
  local work sources=$RESULTS/draft-$1.c prefix=0 suffix=0 seed
  [ "$2" = draft ] || sources=$OWN prefix=$OWN_PREFIX suffix=$OWN_SUFFIX
  work=$(mktemp -d)
  mkdir "$work/seeds" "$work/counts"
  for seed in "$CACHE/$1"/seeds/*; do
    cat <(head -c "$prefix" /dev/zero) "$seed" <(head -c "$suffix" /dev/zero) >"$work/seeds/${seed##*/}"
  done
  link "$1" gimlet-asan "$work/fuzzer" $sources || return
  link "$1" gcov "$work/replay" $sources || return
  "$METER" "$seconds" "$work/meter" gimlet fuzz -i "$work/seeds" -o "$work/out" --seed "$3" \
    --max-len 4096 -- "$work/fuzzer" >"$work/log" 2>&1
  ln -s "$CACHE/$1"/library-gcov/*.gcno "$work/counts"
  GCOV_PREFIX=$work/counts GCOV_PREFIX_STRIP=99 replay_all "$work/replay" "$work/out/corpus"
  echo "$(cd "$work/counts" && count_taken) $(find "$work/out/findings" -name report.txt | wc -l)"
  rm -rf "$RESULTS/findings-$1-$2-$3"
  mv "$work/out/findings" "$RESULTS/findings-$1-$2-$3"
  rm -rf "$work"
}

# without_harness CASE: prints how gimlet ci reports the bug through a draft, and the runs it made.
without_harness() (
  local work=$RESULTS/ci-$1
  rm -rf "$work"
  git clone --quiet "$CACHE/$1/src" "$work"
  cd "$work"
  git reset --quiet --hard HEAD~1
  { git grep -lz LLVMFuzzerTestOneInput -- '*.c' '*.cc' '*.cpp' || true; } | xargs -0 -r truncate --size 0
  git_as_benchmark commit --quiet --all --allow-empty --message 'Remove the harnesses'
  git_as_benchmark cherry-pick origin/main >&2
  gimlet ci --base HEAD~1 --no-tests -i "$CACHE/$1/seeds" --runs "$ci_runs" --seed 1 --fail-on draft \
    --stop-on-crash >"$work.log" 2>&1 || true
  jq -r --arg site "$SITE" 'def named: .function | IN($site | split(" ")[]);
    if any(.findings[]; .draft and .fails and any(.stack[:5][]; named)) then "finding"
    elif any(.behavior[]; .site | named) then "difference" else "no" end + " \(.execs)"
  ' .gimlet/ci.json || echo no 0
)

middle() {
  column drafting-runs "$1 $2" 4 | median
}

against_own() {
  ratio "$(middle "$1" draft)" "$(middle "$1" own)"
}

median_ratio() {
  local subject
  for subject; do against_own "$subject"; done | median
}

table() {
  local subject aside
  cat <<END
## Drafted harnesses

\`gimlet harness\` drafts from each library's headers, seeds and ASan build. The draft and the
benchmark's or the project's own harness are then each fuzzed under ASan for $seconds CPU seconds
(trials: $TRIALS), and gcov counts the library's branches that the corpus takes. A library with no draft counts
as 0. Those marked * were kept aside while the drafting code was written.

| Library | CPU seconds to draft | Lines | Branches, draft | Branches, own | Ratio | Findings, draft | Findings, own |
|---|---|---|---|---|---|---|---|
END
  for subject in "${subjects[@]}"; do
    aside=$([[ " $KEPT_ASIDE " != *" $subject "* ]] || echo ' \*')
    printf '| %s | %s | %s | %s | %s | %.2f | %s | %s |\n' "$subject$aside" \
      "$(column drafting "$subject" 2)" "$(column drafting "$subject" 3)" \
      "$(middle "$subject" draft)" "$(middle "$subject" own)" "$(against_own "$subject")" \
      "$(column drafting-runs "$subject draft" 5 | median)" \
      "$(column drafting-runs "$subject own" 5 | median)"
  done
  printf '\nMedian ratio: %.2f.\n' "$(median_ratio "${subjects[@]}")"
  cat <<END

Each regression below has its harnesses emptied and its tests switched off. \`gimlet ci\` gets the
benchmark's seeds and up to $ci_runs runs, and finds the build and the headers by itself.

END
  header Regression 'Reported through a draft' Runs
  for subject in "${cases[@]}"; do
    row "$subject" "$(column drafting-ci "$subject" 2)" "$(column drafting-ci "$subject" 3)"
  done
}

for subject in "${subjects[@]}"; do
  prepare "$subject"
  recipe "$subject"
  once drafting "$subject" draft "$subject"
  for ((n = 1; n <= TRIALS; n++)); do
    once drafting-runs "$subject own $n" trial "$subject" own "$n"
    if [ -f "$RESULTS/draft-$subject.c" ]; then
      once drafting-runs "$subject draft $n" trial "$subject" draft "$n"
    else
      once drafting-runs "$subject draft $n" echo 0 0
    fi
  done
done
for subject in "${cases[@]}"; do
  prepare "$subject"
  recipe "$subject"
  once drafting-ci "$subject" without_harness "$subject"
done
if [ -n "${SUBJECTS:-}" ]; then table; else table | figures drafting; fi
