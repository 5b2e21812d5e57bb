#!/bin/bash
# Command-line programs with no harness: runs a second against AFL++'s forkserver, whether a reused
# process takes the same edges as a new one, and what options add.
# A file in programs/ is a subject that also sets ARGUMENTS, ALLOWED to the values of --option, and
# TESTS to a command that tests ./TOOL, if the package has one.
# shellcheck disable=SC2086 # Recipes hold lists of words.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

seconds=${SECONDS_EACH:-10}
read -ra tools <<<"${TOOLS:-gifsicle jhead lzip unrtf unzip xmlwf}"
asan=$PEER_ASAN_OPTIONS:abort_on_error=1:symbolize=0

recipe() {
  OPTIONS='' LIBS='' PATCH='' ARGUMENTS='' TESTS='' ALLOWED=()
  # shellcheck disable=SC2317 # Called by prepare.
  configure() { :; }
  # shellcheck source=/dev/null
  . "$BENCH/programs/$1.sh"
}

# build TOOL FLAVOUR: as the one in lib.sh, for sources that have their own main().
build() (
  set -e
  prepare "$1"
  recipe "$1"
  flavour "$2"
  # Without cmplog, the two modes of AFL++ differ little in speed, and this one links quickly.
  COMPILE=${COMPILE/clang-lto/clang-fast}
  local key objects
  key=$({ [[ $2 != gimlet* ]] || tools_key; } | cksum)
  objects=$CACHE/$1/$2-${key%% *}
  cd "$CACHE/$1/src"
  if [ ! -d "$objects" ]; then
    echo "building $1 for $2" >&2
    mkdir -p "$objects.new"
    compile_sources "$objects.new"
    mv "$objects.new" "$objects"
  fi
  $COMPILE "$objects"/*.o $LIBS -lm -o "$objects/$1" >&2
  echo "$objects/$1"
)

# metered TOOL COMMAND...: runs it in the tool's source folder, and prints the CPU seconds.
metered() {
  (cd "$CACHE/$1/src" && "$METER" "$seconds" "$PROGRAMS/meter" "${PIN[@]}" "${@:2}") >"$PROGRAMS/log" 2>&1 || true
  cut -d ' ' -f 1 "$PROGRAMS/meter"
}

# campaign TOOL FLAVOUR FOLDER SEED [OPTION]...: prints runs a CPU second, edges, and 1 if it forked.
campaign() {
  local fuzzed cpu
  fuzzed=$(program "$1" "$2")
  recipe "$1"
  rm -rf "$3"
  cpu=$(metered "$1" gimlet fuzz -i "$CACHE/$1/seeds" -o "$3" --seed "$4" --max-len 16384 "${@:5}" \
    -- "$fuzzed" $ARGUMENTS)
  echo "$(ratio "$(jq .execs "$3/stats.json")" "$cpu") $(jq .edges.covered "$3/stats.json")" \
    "$(grep -c 'a new process for each input' "$PROGRAMS/log")"
}

# recorded_seeds TOOL: prints the folder of what its tests were seen to use. They run in a copy.
recorded_seeds() (
  set -e
  local seeds=$PROGRAMS/$1-seeds tree=$PROGRAMS/$1-tree
  recipe "$1"
  if [ ! -d "$seeds" ] && mkdir "$seeds" && [ -n "$TESTS" ]; then
    cp -a "$CACHE/$1/src" "$tree"
    cp "$(program "$1" gimlet)" "$tree/$1"
    cd "$tree"
    gimlet seeds --test "$TESTS" --test-time 60 -o "$seeds" -- "./$1" $ARGUMENTS >&2
  fi
  echo "$seeds"
)

with_options() {
  local seeds
  seeds=$(recorded_seeds "$1") || return
  recipe "$1"
  campaign "$1" gimlet "$CACHE/$1/options" "$2" -i "$seeds" "${ALLOWED[@]/#/--option=}"
}

# afl TOOL FLAVOUR SEED: runs a CPU second.
afl() {
  local fuzzed cpu
  fuzzed=$(program "$1" "$2")
  recipe "$1"
  rm -rf "$PROGRAMS/out"
  cpu=$(metered "$1" env ASAN_OPTIONS=$asan AFL_NO_UI=1 AFL_SKIP_CPUFREQ=1 AFL_TRY_AFFINITY=1 \
    AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 afl-fuzz -i "$CACHE/$1/seeds" -o "$PROGRAMS/out" -s "$3" \
    -G 16384 -- "$fuzzed" $ARGUMENTS)
  ratio "$(awk '/^execs_done/ { print $3 }' "$PROGRAMS/out/default/fuzzer_stats")" "$cpu"
}

# agreement TOOL FLAVOUR: how many inputs the last campaign kept, and how many of them differ.
agreement() {
  local fuzzed
  fuzzed=$(program "$1" "$2")
  recipe "$1"
  (cd "$CACHE/$1/src" && "$GIMLET_HOME/bench/same_edges" "$CACHE/$1/$2/corpus" "$fuzzed" $ARGUMENTS)
}

for ((n = 1; n <= TRIALS; n++)); do
  for tool in "${tools[@]}"; do
    for suffix in -asan ''; do
      once programs "$tool gimlet$suffix $n" campaign "$tool" "gimlet$suffix" "$CACHE/$tool/gimlet$suffix" "$n"
      once programs "$tool same$suffix $n" agreement "$tool" "gimlet$suffix"
      once programs "$tool afl$suffix $n" afl "$tool" "afl$suffix" "$n"
    done
    once programs "$tool options $n" with_options "$tool" "$n"
  done
done

# middle TOOL KIND FIELD
middle() {
  column programs "$1 $2" "$3" | median
}

# lead TOOL KIND OTHER_KIND FIELD
lead() {
  ratio "$(middle "$1" "$2" "$4")" "$(middle "$1" "$3" "$4")"
}

# mean_lead KIND OTHER_KIND FIELD
mean_lead() {
  for tool in "${tools[@]}"; do lead "$tool" "$@"; done | geometric_mean
}

# total KIND FIELD: with and without ASan.
total() {
  for tool in "${tools[@]}"; do
    column programs "$tool $1" "$2" && column programs "$tool $1-asan" "$2"
  done | awk '{ sum += $1 } END { print sum }'
}

{
  cat <<EOF
## Command-line programs

${#tools[@]} tools from Debian run unchanged, against the forkserver of AFL++ (\`afl-clang-fast -O2\`, no cmplog)
with the same seeds and ASan options. Each figure is the median of $TRIALS trials of $seconds CPU
seconds, start-up included. Edges are counted without a sanitizer, for the bare command, and
with the options in \`bench/programs/\` and the seeds that \`gimlet seeds\` records from the package's tests.
Recording is not part of the time. unzip and xmlwf have no tests that could add a seed.

| Tool | Runs a second under ASan | AFL++ | Ratio | Without a sanitizer | AFL++ | Ratio | Edges | With options and recorded seeds | Ratio |
|---|---|---|---|---|---|---|---|---|---|
EOF
  for tool in "${tools[@]}"; do
    printf '| %s ' "$tool"
    for suffix in -asan ''; do
      printf '| %.0f | %.0f | %.1f ' "$(middle "$tool" "gimlet$suffix" 4)" "$(middle "$tool" "afl$suffix" 4)" \
        "$(lead "$tool" "gimlet$suffix" "afl$suffix" 4)"
    done
    printf '| %.0f | %.0f | %.2f |\n' "$(middle "$tool" gimlet 5)" "$(middle "$tool" options 5)" \
      "$(lead "$tool" options gimlet 5)"
  done
  cat <<EOF
| geometric mean | | | $(mean_lead gimlet-asan afl-asan 4) | | | $(mean_lead gimlet afl 4) | | | $(mean_lead options gimlet 5) |

Campaigns that went back to forking: $(total gimlet 6) of $((2 * TRIALS * ${#tools[@]})). Of the $(total same 4) inputs that they kept,
$(total same 5) took other edges in a reused process than in a new one, unstable edges aside.
EOF
} | figures programs
