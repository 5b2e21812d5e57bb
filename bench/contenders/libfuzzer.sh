# shellcheck shell=bash disable=SC2034
VALUE_PROFILE=0

fuzz_command() {
  CORPUS=$3/corpus FINDINGS=$3/log
  prepare "$1"
  # It writes only what it finds, and the seeds count toward its coverage.
  cp -r "$CACHE/$1/seeds" "$CORPUS"
  COMMAND=("${PIN[@]}" env ASAN_OPTIONS="$PEER_ASAN_OPTIONS" "$(program "$1" "libfuzzer$2")" "$CORPUS"
    -seed="$4" ${5:+-max_len="$5"} -use_value_profile="$VALUE_PROFILE" -timeout=10
    -artifact_prefix="$3/" -print_final_stats=1 -close_fd_mask=3 -detect_leaks=0)
}

runs_done() {
  awk '/number_of_executed_units/ { print $2 }' "$1/log"
}
