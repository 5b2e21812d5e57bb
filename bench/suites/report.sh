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

# How each blocker was chosen, its place, and what opens it. docs/report.md tells how they were drawn.
remedies=(
  'control - none'
  'top pngrtran.c:4925 --background'
  'top pngrtran.c:1584 --background'
  'top pngrutil.c:1451 profile'
  'random pngrtran.c:1438 --gray'
  'random png.c:4164 --gamma,--background'
  'random pngrutil.c:2487 --checksums'
)

# An image with a colour profile of zeros, in a stored block so that the fuzzer can change it.
write_profile_seed() {
  local image=$CACHE/libpng/seeds/basn2c08.png
  head -c 33 "$image"
  printf '\0\0\1\016iCCPp\0\0\170\1\1\0\1\377\376'
  head -c 264 /dev/zero
  tail -c +34 "$image"
}

options_program() {
  local program=$CACHE/libpng/options objects
  objects=$(dirname "$(program libpng gimlet)")
  [ "$program" -nt "$objects/gimlet" ] || (cd "$CACHE/libpng/src" && gimlet-cc -O2 -fsanitize=fuzzer \
    -I_build -I. "$BENCH/harnesses/libpng_options.c" "$objects"/*.o -lz -lm -o "$program") || return
  echo "$program"
}

# solve REMEDY SEED: fuzzes on from the campaign, and prints the library's new edges and the places
# of the blockers that are gone.
solve() {
  local base program work=$PROGRAMS/solving options=()
  base=$(campaign libpng) && program=$(options_program) || return
  rm -rf "$work" && mkdir -p "$work/seeds"
  [ "$1" != profile ] || write_profile_seed >"$work/seeds/profile"
  [[ $1 != --* ]] || IFS=, read -ra options <<<"$1"
  gimlet fuzz -i "$base/corpus" -i "$work/seeds" -o "$work/out" --seed "$2" --max-len 4096 \
    --runs "${RUNS_AFTER:-100000}" -- "$program" "${options[@]}" 2>/dev/null || [ $? = 1 ] || return
  gimlet report "$base" "$work/out" --json 2>/dev/null | jq -r --slurpfile base "$PROGRAMS/base.json" '
    def places: [.frontier[] | "\(.file | sub(".*/"; "")):\(.line)"];
    "\([.campaigns[1].alone_in[] | select(.file | contains("harnesses/") | not) | .edges] | add // 0) ,\(
      ($base[0] | places) - places | join(",")),"'
}

show_blockers() {
  local row chosen place remedy n
  prepare libpng
  gimlet report "$(campaign libpng)" --json >"$PROGRAMS/base.json"
  printf '\n| Chosen | Blocker | Rank | Behind | Remedy | Opened | New edges |\n|---|---|---|---|---|---|---|\n'
  for row in "${remedies[@]}"; do
    read -r chosen place remedy <<<"$row"
    for ((n = 1; n <= TRIALS; n++)); do
      once report-blockers "$remedy $n" solve "$remedy" "$n"
    done
    echo "| $chosen | $place | $(jq -r --arg place "$place" 'first(.frontier | to_entries[] |
      select("\(.value.file | sub(".*/"; "")):\(.value.line)" == $place) |
      "\(.key + 1) | \(.value.behind)") // "- | -"' "$PROGRAMS/base.json") | $remedy |" \
      "$(column report-blockers "$remedy" 4 | grep -cF ",$place," || true) of $TRIALS |" \
      "$(column report-blockers "$remedy" 3 | spread) |"
  done
}

# The campaign's inputs, and as many copies with spaces added as make 5,000.
fill_corpus() {
  local inputs=("$(campaign libxml2)"/corpus/*) n
  mkdir "$1"
  for ((n = 0; n < 5000; n++)); do
    cp "${inputs[n % ${#inputs[@]}]}" "$1/$n"
    printf '%*s' $((n / ${#inputs[@]})) '' >>"$1/$n"
  done
}

time_report() {
  local TIMEFORMAT='%U %S %R' program
  program=$(program libxml2 gimlet)
  { time gimlet report "$PROGRAMS/corpus" --json --lcov "$PROGRAMS/lcov" \
    --html "$RESULTS/libxml2.html" -- "$program" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2, $3 }'
}

show_speed() {
  local n
  prepare libxml2
  fill_corpus "$PROGRAMS/corpus"
  for ((n = 1; n <= TRIALS; n++)); do
    once report-speed "libxml2 $n" time_report
  done
  printf '\nA report on libxml2 with 5,000 inputs, in every format: %s s of CPU, %s s in all\n' \
    "$(column report-speed libxml2 3 | spread)" "$(column report-speed libxml2 4 | spread)"
}

for part in ${PARTS:-agreement blockers speed}; do
  "show_$part"
done
