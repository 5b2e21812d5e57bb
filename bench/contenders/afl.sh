# AFL++ in its strongest mode: LTO with its automatic dictionary, persistent, with cmplog. With a
# plain main() it is measured for speed alone, and so has no cmplog to slow it.
# shellcheck shell=bash disable=SC2034

fuzz_command() {
  local cmplog=()
  [[ $2 == *-main* ]] || cmplog=(-c "$(program "$1" "cmplog$2")")
  COMMAND=("${PIN[@]}" env AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1
    AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 ASAN_OPTIONS="$PEER_ASAN_OPTIONS:abort_on_error=1:symbolize=0"
    afl-fuzz -i "$CACHE/$1/seeds" -o "$3/out" -s "$4" ${5:+-G "$5"} "${cmplog[@]}"
    -- "$(program "$1" "afl$2")")
  CORPUS=$3/out/default/queue FINDINGS="$3/out/default/crashes/id*"
  # It saves no report, so each crash is replayed for one, off its clock.
  REPLAY=$(program "$1" "afl$2")
}

runs_done() {
  awk '/^execs_done/ { print $3 }' "$1/out/default/fuzzer_stats"
}
