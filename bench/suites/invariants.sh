#!/bin/bash
# Likely invariants: what checks and mining cost, and what they bring from a saturated corpus.
# PARTS chooses among: overhead, mining, growth and race. The race is aimed, and has two more ARMS:
# "near" learns only around the change, and "no-room" is the ordinary build without that feedback.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra libraries <<<"${SUBJECTS:-cjson expat libpng libxml2}"
read -ra cases <<<"${CASES:-$(cd "$BENCH/regressions" && basename -s .sh ./*.sh | xargs)}"
read -ra arms <<<"${ARMS:-ordinary default isolated unlimited}"
parts=" ${PARTS:-overhead mining growth race} "
saturation=${SATURATION_SECONDS:-120}
mined_library=${MINED_LIBRARY:-libxml2}
seconds=${SECONDS_EACH:-60}
declare -A policies=([default]='' [isolated]=--isolate-classless [unlimited]=--overhead=0 [near]=--patch=HEAD)

cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# suffix SUBJECT: regressions need ASan to show.
suffix() {
  [ -f "$BENCH/libraries/$1.sh" ] || echo -asan
}

# saturated SUBJECT: prints a corpus that stays the same from then on. It has no failing input.
saturated() {
  local folder=$CACHE/$1/saturated fuzzed
  [ -f "$folder/meter" ] || {
    fuzzed=$(program "$1" "gimlet$(suffix "$1")")
    recipe "$1"
    # shellcheck disable=SC2086 # A list of words.
    "$METER" "$saturation" "$PROGRAMS/meter" gimlet fuzz -i "$CACHE/$1/seeds" -o "$folder" --seed 1 \
      --max-len 4096 -- "$fuzzed" $ARGS >&2
    mv "$PROGRAMS/meter" "$folder/meter"
  }
  echo "$folder/corpus"
}

learning() {
  build "$1" "gimlet$(suffix "$1")" -fplugin-arg-gimlet-learn
}

# mined SUBJECT POLICY: prints the path of an invariant file. The miner's summary lies beside it.
mined() {
  local file=$CACHE/$1/$2.invariants corpus learner
  [ -f "$file" ] || {
    corpus=$(saturated "$1") learner=$(learning "$1")
    recipe "$1"
    # shellcheck disable=SC2086 # Lists of words.
    (cd "$CACHE/$1/src" &&
      gimlet invariants mine -i "$corpus" -o "$file" ${policies[$2]} -- "$learner" $ARGS 2>"$file.log")
  }
  echo "$file"
}

# arm_program SUBJECT ARM [-main]
arm_program() {
  local link=$PROGRAMS/$1-$2${3:-}.checking name
  name=gimlet$(suffix "$1")${3:-}
  [[ $2 != ordinary && $2 != no-room ]] || { program "$1" "$name" && return; }
  [ -e "$link" ] || ln -s "$(build "$1" "$name" "-fplugin-arg-gimlet-invariants=$(mined "$1" "$2")")" "$link"
  readlink -e "$link"
}

# overhead SUBJECT ARM: over as many rounds of the corpus as take the ordinary build half a second.
overhead() {
  local ordinary checking inputs rounds
  ordinary=$(arm_program "$1" ordinary -main) checking=$(arm_program "$1" "$2" -main)
  inputs=("$(saturated "$1")"/*)
  rounds=$(ratio 5 "$(ROUNDS=10 cpu_seconds "$ordinary" "${inputs[@]}")")
  [ "${rounds%.*}" != 0 ] || rounds=1
  ratio "$(ROUNDS=$rounds cpu_seconds "$checking" "${inputs[@]}")" \
    "$(ROUNDS=$rounds cpu_seconds "$ordinary" "${inputs[@]}")"
}

# violators SUBJECT: how many inputs of the corpus violate what was mined from it.
violators() {
  { gimlet invariants check "$(saturated "$1")" -- "$(arm_program "$1" default)" 2>&1 >/dev/null || true; } |
    awk '/inputs violate/ { print $2, $4 }'
}

# enlarged COUNT: prints a folder of so many distinct inputs: the corpus over and over, with a
# numbered XML comment at the end of each.
enlarged() {
  local folder=$CACHE/$mined_library/enlarged-$1 inputs made=0 copy file
  inputs=$(saturated "$mined_library")
  [ -d "$folder" ] || {
    rm -rf "$folder.new" && mkdir "$folder.new"
    for ((copy = 0; made < $1; copy++)); do
      mkdir "$folder.new/$copy"
      find "$inputs" -type f | sort | awk -v left=$(($1 - made)) 'NR <= left' |
        xargs -d '\n' cp -t "$folder.new/$copy"
      for file in "$folder.new/$copy"/*; do
        printf '<!--%d-->' $((made++)) >>"$file"
      done
    done
    mv "$folder.new" "$folder"
  }
  echo "$folder"
}

# mining COUNT: CPU seconds of the miner and the program together, and the miner's megabytes.
mining() {
  local inputs learner
  inputs=$(enlarged "$1") learner=$(learning "$mined_library")
  "$METER" 3600 "$PROGRAMS/meter" gimlet invariants mine -j 1 -i "$inputs" -o "$PROGRAMS/mined" \
    -- "$learner" >&2
  awk '{ print $1, $4 }' "$PROGRAMS/meter"
}

# campaign SUBJECT ARM N [METER_OPTION]...: prints CPU seconds, 1 if the meter's pattern matched,
# inputs added to the corpus, edges covered and runs a CPU second.
campaign() {
  local work=$PROGRAMS/campaign corpus fuzzed cpu matched options=()
  corpus=$(saturated "$1") fuzzed=$(arm_program "$1" "$2")
  rm -rf "$work" && mkdir "$work" && cp -r "$corpus" "$work/corpus"
  recipe "$1"
  [ -z "$PATCH" ] || options+=(--repo "$CACHE/$1/src" --patch HEAD)
  [ "$2" != no-room ] || options+=(--without room)
  # shellcheck disable=SC2086 # A list of words.
  "$METER" "${@:4}" "$seconds" "$work/meter" gimlet fuzz -o "$work" --seed $(($3 + 1)) --max-len 4096 \
    "${options[@]}" -- "$fuzzed" $ARGS >"$work/log" 2>&1
  read -r cpu _ matched _ <"$work/meter"
  echo "$cpu $matched $(($(find "$work/corpus" -type f | wc -l) - $(find "$corpus" -type f | wc -l)))" \
    "$(jq -r --argjson cpu "$cpu" '"\(.edges.covered) \(.execs / $cpu | round)"' "$work/stats.json")"
}

# race CASE ARM N: a function of the case must be among the top frames of a report.
race() {
  recipe "$1"
  campaign "$@" -u "$PROGRAMS/campaign/findings/*/report.txt" -g "^ *#[0-4] (${SITE// /|})[ .]"
}

# trials TABLE COMMAND SUBJECT...: interleaves the arms.
trials() {
  local n subject arm
  for ((n = 1; n <= TRIALS; n++)); do
    for subject in "${@:3}"; do
      for arm in "${arms[@]}"; do
        [ "$2 $arm" = 'overhead ordinary' ] || once "$1" "$subject $arm $n" "$2" "$subject" "$arm" "$n"
      done
    done
  done
}

# table TITLE TABLE FIELD SUBJECT...
table() {
  local subject arm
  printf '\n| %s |%s\n' "$1" "$(printf ' %s |' "${arms[@]}")"
  printf '|---|%s\n' "$(printf -- '---|%.0s' "${arms[@]}")"
  for subject in "${@:4}"; do
    printf '| %s |' "$subject"
    for arm in "${arms[@]}"; do printf ' %s |' "$(column "$2" "$subject $arm" "$3" | spread)"; done
    echo
  done
}

if [[ $parts == *' overhead '* ]]; then
  trials invariant-overhead overhead "${libraries[@]}"
  table 'Run time against the ordinary build' invariant-overhead 4 "${libraries[@]}"
  for subject in "${libraries[@]}"; do
    once invariant-violators "$subject" violators "$subject"
    printf '\n%s: %s\n' "$subject" "$(sed -n '/ mined /,$p' "$(mined "$subject" default).log")"
    echo "Inputs that violate what was mined from them: $(column invariant-violators "$subject" 2)"
  done
fi
if [[ $parts == *' mining '* ]]; then
  printf '\n| Inputs of %s | CPU seconds | Megabytes |\n|---|---|---|\n' "$mined_library"
  for count in ${INPUT_COUNTS:-5000 50000}; do
    once invariant-mining "$mined_library $count" mining "$count"
    echo "| $count | $(column invariant-mining "$mined_library $count" 3) | $(column invariant-mining "$mined_library $count" 4) |"
  done
fi
if [[ $parts == *' growth '* ]]; then
  trials invariant-growth campaign "${libraries[@]}"
  table 'Inputs added' invariant-growth 6 "${libraries[@]}"
  table 'Edges' invariant-growth 7 "${libraries[@]}"
  table 'Runs a second' invariant-growth 8 "${libraries[@]}"
fi
if [[ $parts == *' race '* ]]; then
  trials invariant-race race "${cases[@]}"
  table "Seconds to the bug; $seconds is a miss" invariant-race 4 "${cases[@]}"
  table 'Inputs added' invariant-race 6 "${cases[@]}"
fi
