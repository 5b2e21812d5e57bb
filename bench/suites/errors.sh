#!/bin/bash
# The error classifier, and --errors off, truncate and auto. PARTS chooses among: scores, published,
# compile, coverage and regressions.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS:-cjson expat libpng libxml2 pcre2 tiff}"
read -ra cases <<<"${CASES:-$(cd "$BENCH/regressions" && basename -s .sh ./*.sh | xargs)}"
modes=(off truncate auto)
parts=" ${PARTS:-scores published compile coverage regressions} "
seconds=${SECONDS_EACH:-30}

# trees LABEL_FILE: fetches the packages that it names, and prints their folders.
trees() (
  mkdir -p "$CACHE/labelled"
  cd "$CACHE/labelled"
  for package in $(tail -n +2 "$1" | cut -f 1 | uniq); do
    compgen -G "$package-*/" >/dev/null || "$BENCH/debian-source" "$package" >&2
    printf '%s\n' "$PWD/$package"-*/
  done
)

scores() {
  local labels judge folders
  for labels in "$BENCH"/labels/*.tsv; do
    mapfile -t folders < <(trees "$labels")
    printf '\n| %s | Precision | Recall | F1 |\n|---|---|---|---|\n' "$(basename "$labels")"
    for judge in model=svm model=lstm judge=rules judge=heuristics; do
      gimlet errors eval --json "--$judge" "$labels" "${folders[@]}" |
        jq -r '"\(.precision) \(.recall) \(.f1)"' | xargs printf "| ${judge#*=} | %.3f | %.3f | %.3f |\n"
    done
  done
}

published() {
  local kind folders
  mapfile -t folders < <(trees "$GIMLET_HOME/share/gimlet/branches.tsv")
  for kind in svm lstm; do
    printf '\nThe published protocol, %s:\n' "$kind"
    gimlet errors train --kind "$kind" --heuristics --split branches \
      --rule-labels "${PUBLISHED_BRANCHES:-37000}" -o "$PROGRAMS/published.model" "${folders[@]}"
    echo 'The same model on the development labels:'
    mapfile -t scored < <(trees "$BENCH/labels/development.tsv")
    gimlet errors eval --model "$PROGRAMS/published.model" "$BENCH/labels/development.tsv" "${scored[@]}"
  done
}

# Prints CPU seconds with no model, the SVM and the LSTM. Files take turns, so that the machine's
# changing load falls on all three alike.
compile_trial() (
  local source model TIMEFORMAT='%U %S'
  prepare libxml2
  recipe libxml2
  cd "$CACHE/libxml2/src"
  for source in $SOURCES; do
    for model in none svm lstm; do
      # shellcheck disable=SC2086 # A list of words.
      { time gimlet-cc -O2 -w $OPTIONS "-fplugin-arg-gimlet-model=$model" -c "$source" -o /dev/null; } 2>&1
    done
  done | awk '{ sum[NR % 3] += $1 + $2 } END { print sum[1], sum[2], sum[0] }'
)

compile() {
  local n field=3 model
  for ((n = 1; n <= TRIALS; n++)); do
    once errors-compile "$n" compile_trial
  done
  printf '\nCPU seconds to compile libxml2 with no model: %s\n' "$(cut -f 2 "$RESULTS/errors-compile.tsv" | spread)"
  for model in svm lstm; do
    echo "Times that, with the $model: $(awk -v f=$field '{ printf "%.3f\n", $f / $2 }' \
      "$RESULTS/errors-compile.tsv" | spread)"
    field=$((field + 1))
  done
}

# count_both SUBJECT: branches taken, and those of them on no line of an error branch or its condition.
count_both() {
  local handlers=$CACHE/$1/handlers.tsv
  [ -s "$handlers" ] || (cd "$CACHE/$1/src" && gimlet errors scan --json .) |
    jq -r '.branches[] | select(.error) | "\(.file[2:])\t\(range(.line; .end_line + 1))"' >"$handlers"
  gcov --branch-probabilities --json-format --stdout ./*.gcno 2>/dev/null |
    jq -r '.files[] | .file as $file | .lines[] | .line_number as $line | .branches[] |
      select(.count > 0) | "\($file)\t\($line)"' |
    awk 'NR == FNR { handles[$0]; next } { all++; outside += !($0 in handles) } END { print all, outside }' \
      "$handlers" -
}

# coverage_trial SUBJECT MODE N: prints branches, those outside error handling, inputs, runs a second.
coverage_trial() {
  local work cpu
  work=$(mktemp -d)
  fuzz_command "$1" '' "$work" "$3" 4096 --errors "$2"
  "$METER" "$seconds" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ <"$work/meter"
  echo "$(with_counts "$1" "$CORPUS" count_both "$1") $(jq .corpus "$work/out/stats.json")" \
    "$(ratio "$(runs_done "$work")" "$cpu")"
  rm -rf "$work"
}

# regression_trial CASE MODE N: prints CPU seconds to the bug, aimed at the commit. A miss is the cap.
regression_trial() {
  local work cpu matched
  work=$(mktemp -d)
  prepare "$1"
  fuzz_command "$1" -asan "$work" "$3" '' --repo "$CACHE/$1/src" --patch HEAD --errors "$2"
  "$METER" -u "$FINDINGS" -g "$(site_pattern "$1")" "$seconds" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ matched _ <"$work/meter"
  if [ "$matched" = 1 ]; then echo "$cpu"; else echo "$seconds"; fi
  rm -rf "$work"
}

# compare KIND SUBJECT...
compare() {
  local n subject mode
  for ((n = 1; n <= TRIALS; n++)); do
    for subject in "${@:2}"; do
      for mode in "${modes[@]}"; do
        once "errors-$1" "$subject $mode $n" "$1_trial" "$subject" "$mode" "$n"
      done
    done
  done
}

# table KIND TITLE FIELD SUBJECT...
table() {
  local subject mode
  printf '\n| %s | off | truncate | auto |\n|---|---|---|---|\n' "$2"
  for subject in "${@:4}"; do
    echo "| $subject |$(for mode in "${modes[@]}"; do
      printf ' %s |' "$(column "errors-$1" "$subject $mode" "$3" | spread)"
    done)"
  done
  echo "| Geometric mean against off |$(for mode in "${modes[@]}"; do
    printf ' %s |' "$(for subject in "${@:4}"; do
      ratio "$(column "errors-$1" "$subject $mode" "$3" | median)" \
        "$(column "errors-$1" "$subject off" "$3" | median)"
    done | geometric_mean)"
  done)"
}

contender gimlet
[[ $parts != *' scores '* ]] || scores
[[ $parts != *' published '* ]] || published
[[ $parts != *' compile '* ]] || compile
if [[ $parts == *' coverage '* ]]; then
  compare coverage "${subjects[@]}"
  table coverage Branches 4 "${subjects[@]}"
  table coverage 'Branches outside error handling' 5 "${subjects[@]}"
  table coverage 'Inputs kept' 6 "${subjects[@]}"
  table coverage 'Runs a second' 7 "${subjects[@]}"
fi
if [[ $parts == *' regressions '* ]]; then
  compare regression "${cases[@]}"
  table regression 'Seconds to the bug' 4 "${cases[@]}"
fi
