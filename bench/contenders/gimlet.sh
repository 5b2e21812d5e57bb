# shellcheck shell=bash disable=SC2034

# fuzz_command SUBJECT FLAVOUR_SUFFIX FOLDER SEED MAX_LEN [OPTION]...
fuzz_command() {
  gimlet_command gimlet gimlet "$@"
}

# gimlet_command PROGRAM FLAVOUR, and then as above.
gimlet_command() {
  local arguments
  read -ra arguments < <(recipe "$3" && echo "${ARGS/@@/@@$SUFFIX}")
  COMMAND=("${PIN[@]}" "$1" fuzz -i "$CACHE/$3/seeds" -o "$5/out" --seed "$6" ${7:+--max-len "$7"} "${@:8}"
    -- "$(program "$3" "$2$4")" "${arguments[@]}")
  CORPUS=$5/out/corpus FINDINGS="$5/out/findings/*/report.txt"
}

# runs_done FOLDER: the fuzzer's output is in FOLDER/log.
runs_done() {
  jq .execs "$1/out/stats.json"
}
