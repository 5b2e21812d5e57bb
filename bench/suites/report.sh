#!/bin/bash
# gimlet report: agreement with gcov, what solving blockers brings, and time on a large corpus.
# PARTS chooses among agreement, blockers and speed.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS:-cjson expat libpng libxml2 lua tiff}"
runs=${RUNS:-1000000}

# campaign SUBJECT: prints the folder of a campaign of $runs runs, which is made once.
campaign() {
  local folder=$CACHE/$1/report-campaign-$runs
  if [ ! -d "$folder" ]; then
    gimlet fuzz -i "$CACHE/$1/seeds" -o "$folder.part" --seed 1 --runs "$runs" --max-len 4096 \
      -- "$(program "$1" gimlet)" 2>/dev/null || [ $? = 1 ]
    mv "$folder.part" "$folder"
  fi
  echo "$folder"
}

# Both print "FILE:LINE REACHED", sorted, for a subject and a corpus.
gcov_lines() {
  local program counts
  program=$(program "$1" gcov) counts=$(mktemp -d)
  ln -s "$(dirname "$program")"/*.gcno "$counts"
  rm -f "$counts"/gcov-*
  find "$2" -type f -print0 | GCOV_PREFIX=$counts GCOV_PREFIX_STRIP=99 \
    xargs -0 -n 250 "$program" >/dev/null 2>&1
  (cd "$counts" && gcov --json-format --stdout ./*.gcno 2>/dev/null) |
    jq -r '.files[] | (.file | sub(".*/"; "")) as $name | .lines[] | "\($name):\(.line_number) \(.count)"' |
    any_count
  rm -r "$counts"
}

gimlet_lines() {
  gimlet report "$2" --lcov "$PROGRAMS/lcov" -- "$(program "$1" gimlet)" >/dev/null
  awk -F'[:,]' '/^SF/ { name = $2; sub(".*/", "", name) } /^DA/ { print name ":" $2, $3 }' \
    "$PROGRAMS/lcov" | any_count
}

any_count() {
  awk '{ sum[$1] += $2 } END { for (place in sum) print place, (sum[place] > 0) }' | sort
}

# agreement SUBJECT: prints inputs, gcov's lines, those listed, and those reached only in gcov's view
# and only in Gimlet's. The lines that differ are left in $RESULTS.
agreement() {
  local corpus lines=$RESULTS/report-lines-$1
  prepare "$1"
  corpus=$(campaign "$1")/corpus
  gcov_lines "$1" "$corpus" >"$PROGRAMS/gcov"
  gimlet_lines "$1" "$corpus" >"$PROGRAMS/gimlet"
  join -a 1 -e - -o 0,1.2,2.2 "$PROGRAMS/gcov" "$PROGRAMS/gimlet" | awk '$2 != $3' >"$lines"
  awk -v inputs="$(find "$corpus" -type f | wc -l)" -v all="$(wc -l <"$PROGRAMS/gcov")" \
    '{ count[$3]++ } END { print inputs, all, all - count["-"], count[0] + 0, count[1] + 0 }' "$lines"
}

show_agreement() {
  local subject
  for subject in "${subjects[@]}"; do
    once report-agreement "$subject" agreement "$subject"
  done
  printf "\n| Library | Inputs | gcov's lines | Listed | Agree | Reached only by gcov | Only by Gimlet |\n"
  echo '|---|---|---|---|---|---|---|'
  awk '{ printf "| %s | %d | %d | %.1f%% | %.2f%% | %d | %d |\n", $1, $2, $3, 100 * $4 / $3,
    100 * ($4 - $5 - $6) / $4, $5, $6 }' "$RESULTS/report-agreement.tsv"
}

for part in ${PARTS:-agreement blockers speed}; do
  "show_$part"
done
