#!/bin/bash
# The verdict against plain GCC: no wrong pass on seeded edits, and no false alarm on harmless ones.
# EDITS and HARMLESS are the numbers of commits in all, RUNS is for each harmless one, and SUBJECTS
# are the libraries.
# shellcheck disable=SC2086,SC2034 # Recipes hold lists of words, and edits.bash reads the variables.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../../tests/verdict/edits.bash
. "$BENCH/../tests/verdict/edits.bash"

read -ra subjects <<<"${SUBJECTS:-cjson yajl libtasn1}"
EDITS=${EDITS:-200} HARMLESS=${HARMLESS:-50} RUNS=${RUNS:-500}
WORK=$CACHE/verdict OBJECTS=$PROGRAMS/objects

save() {
  git add --all
  git_as_benchmark commit --quiet --message "$1"
}

# Keeps the inputs of a short campaign that do no harm, at most 300 of them.
make_corpus() {
  # shellcheck disable=SC2046
  gimlet-cc -w -g -fsanitize=fuzzer,address harness.c $COMPILED -o fuzz
  gimlet fuzz -i "$CACHE/$1/seeds" -o ../campaign --seed 1 --runs 30000 --max-len 2048 -- ./fuzz || [ $? = 1 ]
  gimlet merge ../campaign/corpus -o ../merged -- ./fuzz || [ $? = 1 ]
  mkdir ../new-corpus
  find ../merged -maxdepth 1 -type f | sort | awk 'NR <= 300' | xargs cp -t ../new-corpus
  mv ../new-corpus "$CORPUS"
}

# enter SUBJECT: goes to a repository of the library, in one style so that its functions can be found.
enter() {
  prepare "$1"
  recipe "$1"
  CORPUS=$WORK/$1/corpus
  if [ ! -d "$CORPUS" ]; then
    rm -rf "${WORK:?}/$1"
    mkdir -p "$WORK/$1"
    cp -r "$CACHE/$1/src" "$WORK/$1/tree"
  fi
  cd "$WORK/$1/tree"
  COMPILED=$(printf "%s " $OPTIONS $SOURCES $LIBS -lm)
  EDITED=$({ printf '%s\n' $SOURCES && gcc -MM $OPTIONS $SOURCES | tr ' ' '\n' | grep '\.h$'; } | sort -u | xargs)
  [ ! -d "$CORPUS" ] || return 0
  rm -rf .git .gitignore fuzz plain
  cp "$BENCH/harnesses/$HARNESS.c" harness.c
  printf '%s\n' /fuzz /plain.log >.gitignore
  touch flags
  clang-format -i --style='{IndentWidth: 4, ColumnLimit: 200, BreakBeforeBraces: Linux, SortIncludes: false}' $EDITED
  git init --quiet --initial-branch=main
  save clean
  git tag clean
  make_corpus "$1" >&2
}

# The first edits that ASan caught, and that leave a sample of the corpus unharmed, become the old bugs.
plant_old_bugs() {
  local kind seed planted=0
  git checkout --quiet --force -B old clean
  mkdir -p ../sample
  find "$CORPUS" -type f | sort | awk 'NR <= 10' | xargs cp -t ../sample
  while read -r seed kind && [ $planted -lt 2 ]; do
    if harm "$kind" "$seed" && [ "$(CORPUS=../sample plain_verdict)" = ok ] &&
      [ "$(plain_verdict)" = fails ] && grep -q 'AddressSanitizer: [a-z-]*overflow' plain.log; then
      planted=$((planted + 1))
      sed -n 's/^ *#[0-3] 0x[0-9a-f]* in \([A-Za-z0-9_]*\) .*/\1/p' plain.log >>../near
      save "an old bug"
    fi
    git checkout --quiet .
  done < <(grep "^$1"$'\t' "$RESULTS/verdict-edits.tsv" | awk '$4 == "fails" && $3 != "flag" { print $2, $3 }')
}

# Edits that do not build are drawn again, so that each counted one is a commit that could be merged.
try_edits() {
  local seed=0 wanted=$(((EDITS + ${#subjects[@]} - 1) / ${#subjects[@]}))
  git checkout --quiet --force -B main clean
  [ "$(plain_verdict)" = ok ] || { echo "the corpus of $1 fails on the clean tree" >&2 && exit 1; }
  while [ "$(column verdict-edits "$1" 4 | grep -vc broken)" -lt $wanted ]; do
    seed=$((seed + 1))
    once verdict-edits "$1 $seed" try_harmful $seed
  done
}

# Every other one edits a function on the stack of an old bug.
try_tidying() {
  local seed near
  if ! git checkout --quiet --force planted 2>/dev/null; then
    : >../near
    plant_old_bugs "$1"
    git tag planted
  fi
  for seed in $(seq $(((HARMLESS + ${#subjects[@]} - 1) / ${#subjects[@]}))); do
    near=$([ $((seed / 4 % 2)) = 1 ] || paste -sd '|' ../near)
    once verdict-harmless "$1 $seed" try_harmless "$seed" "$near"
  done
}

summary() {
  awk -v name="$1" '$1 != name { next }
    FILENAME ~ /edits/ { edits += $4 != "broken"; fails += $4 == "fails"; passed += $4 == "fails" && $5 == 0
                         refused += $4 == "fails" && $5 == 2; next }
    { harmless++; old += $5 > 0; alarms += $4 != 0 || $6 != 0 }
    END { printf "| %s | %d | %d | **%d** | %d | %d | %d | **%d** |\n", name, edits, fails, passed, refused, harmless, old, alarms }' \
    "$RESULTS"/verdict-{edits,harmless}.tsv
}

for half in try_edits try_tidying; do
  for subject in "${subjects[@]}"; do
    (
      enter "$subject"
      $half "$subject"
    )
  done
done

figures verdict <<TEXT
## The verdict against plain GCC

\`make bench SUITES=verdict\` makes seeded one-edit commits: operators, constants, types, members, macros,
tables and flags. Where a fixed corpus then fails under plain GCC with ASan, \`gimlet ci\` with that corpus
must fail. It then plants up to two of those edits as old bugs, and makes commits that only rename, move,
extract or reformat. Those get $RUNS runs under ASan and UBSan, with every check on and no minimising. They must show no new finding, no difference
and no slowdown. No figure here depends on the speed of the machine.

| Library | Edits | Fail under ASan | Wrong passes | Exit 2 | Harmless commits | With an old bug seen | False alarms |
|---|---|---|---|---|---|---|---|
$(for subject in "${subjects[@]}"; do summary "$subject"; done)
TEXT
