# shellcheck shell=bash disable=SC2034

# fuzz_command SUBJECT FLAVOUR_SUFFIX FOLDER SEED MAX_LEN [OPTION]...
fuzz_command() {
  COMMAND=(gimlet fuzz -i "$CACHE/$1/seeds" -o "$3/out" --seed "$4" ${5:+--max-len "$5"} "${@:6}"
    -- "$(program "$1" "gimlet$2")")
  CORPUS=$3/out/corpus FINDINGS="$3/out/findings/*/report.txt"
}

# runs_done FOLDER: the fuzzer's output is in FOLDER/log.
runs_done() {
  jq .execs "$1/out/stats.json"
}
