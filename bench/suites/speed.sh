#!/bin/bash
# What Gimlet costs: runs a second, the slowdown of instrumented code, compile time and start-up.
# Runs a second on real libraries, and the fuzzer's memory, come from the coverage suite.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

seconds=${SECONDS_EACH:-4}
libraries=(cjson expat libpng libxml2)

# rate SUBJECT FLAVOUR_SUFFIX CONTENDER N: runs a CPU second.
rate() {
  local work cpu
  work=$(mktemp -d)
  contender "$3"
  fuzz_command "$1" "$2" "$work" "$4" 4096
  "$METER" "$seconds" "$work/meter" "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ <"$work/meter"
  ratio "$(runs_done "$work")" "$cpu"
  rm -rf "$work"
}

# cpu_seconds COMMAND...
cpu_seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# corpus SUBJECT: prints a folder of inputs that stays the same from then on.
corpus() {
  local folder=$CACHE/$1/fixed
  [ -d "$folder/corpus" ] || gimlet fuzz -i "$CACHE/$1/seeds" -o "$folder" --seed 1 --runs 100000 \
    --max-len 4096 -- "$(program "$1" gimlet)" >&2
  echo "$folder/corpus"
}

# slowdown SUBJECT: as many rounds over the corpus as take the plain build about a second.
slowdown() {
  local plain instrumented inputs rounds
  plain=$(program "$1" plain) instrumented=$(program "$1" gimlet-main) inputs=("$(corpus "$1")"/*)
  rounds=$(ratio 100 "$(ROUNDS=100 cpu_seconds "$plain" "${inputs[@]}")")
  ratio "$(ROUNDS=$rounds cpu_seconds "$instrumented" "${inputs[@]}")" \
    "$(ROUNDS=$rounds cpu_seconds "$plain" "${inputs[@]}")"
}

# compile_seconds FLAVOUR
compile_seconds() (
  prepare libxml2
  recipe libxml2
  flavour "$1"
  cd "$CACHE/libxml2/src"
  mkdir -p "$PROGRAMS/objects"
  cpu_seconds compile_sources "$PROGRAMS/objects"
)

compile_ratio() {
  ratio "$(compile_seconds gimlet)" "$(compile_seconds plain)"
}

# From the command's start to its end, with the seeds run and no more.
start_up() {
  local fuzzed
  fuzzed=$(program libxml2-3 gimlet-asan)
  rm -rf "$PROGRAMS/out"
  cpu_seconds gimlet fuzz -i "$CACHE/libxml2-3/seeds" -o "$PROGRAMS/out" --runs 0 --patch HEAD \
    --repo "$CACHE/libxml2-3/src" -- "$fuzzed"
}

for ((n = 1; n <= TRIALS; n++)); do
  for name in gimlet libfuzzer; do
    once speed "empty $name $n" rate empty '' $name "$n"
  done
  for subject in "${libraries[@]}"; do
    for name in gimlet afl; do
      once speed "fork-$subject $name $n" rate "$subject" -main $name "$n"
    done
    once speed "slowdown $subject $n" slowdown "$subject"
  done
  [ "$n" -gt 3 ] || once speed "compile libxml2 $n" compile_ratio
  once speed "start libxml2 $n" start_up
done

# row MEASURE PEER
row() {
  echo "| $1 | $(column speed "$1 gimlet" 4 | spread) | $2 $(column speed "$1 $2" 4 | spread) | $(lead "$@") |"
}

lead() {
  ratio "$(column speed "$1 gimlet" 4 | median)" "$(column speed "$1 $2" 4 | median)"
}

printf '\n| Runs a second | Gimlet | Peer | Ratio |\n|---|---|---|---|\n'
row empty libfuzzer
for subject in "${libraries[@]}"; do row "fork-$subject" afl; done
echo
echo "One fork per input, against AFL++: $(for subject in "${libraries[@]}"; do lead "fork-$subject" afl; done | geometric_mean)"
for subject in "${libraries[@]}"; do
  echo "Slowdown, $subject: $(column speed "slowdown $subject" 4 | spread)"
done
echo "Slowdown, geometric mean: $(for subject in "${libraries[@]}"; do column speed "slowdown $subject" 4 | median; done | geometric_mean)"
echo "Compile time of libxml2 against plain GCC: $(column speed 'compile libxml2' 4 | spread)"
echo "Start-up with --patch on libxml2, seconds: $(column speed 'start libxml2' 4 | spread)"
