#!/bin/bash
# More workers, a larger team and a larger corpus. PARTS chooses among: workers, sync, corpus and soak.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

parts=" ${PARTS:-workers sync corpus soak} "

# runs JOBS N: in the same wall time, so it needs two idle cores.
runs() {
  rm -rf "$PROGRAMS/out"
  gimlet fuzz -i "$CACHE/libxml2/seeds" -o "$PROGRAMS/out" -j "$1" --seed "$2" --time 10 --max-len 4096 \
    -- "$(program libxml2 gimlet)" 2>/dev/null
  jq .execs "$PROGRAMS/out/stats.json"
}

# A program in which each of 131,072 inputs has a feature of its own.
many_features() {
  awk 'BEGIN {
    print "#include <stdlib.h>\n#include <string.h>\nvolatile int sink;"
    for (f = 0; f < 128; f++) {
      printf "__attribute__((noinline)) static void f%d(int n) { switch (n) {\n", f
      for (i = 0; i < 128; i++) printf "case %d: sink = %d; break;\n", i, i
      print "} }"
      table = table "f" f ","
    }
    print "int LLVMFuzzerTestOneInput(const char *data, size_t size) {"
    print "  static void (*const table[])(int) = {" table "};"
    print "  static const int counts[] = {1, 2, 3, 4, 8, 16, 32, 128};"
    print "  char text[8] = \"\"; memcpy(text, data, size < 7 ? size : 7); unsigned n = atoi(text) & 131071;"
    print "  for (int i = 0; i < counts[n >> 14]; i++) table[n >> 7 & 127](n & 127);\n  return 0;\n}"
  }' | gimlet-cc -O1 -fsanitize=fuzzer -x c - -o "$PROGRAMS/many"
}

# corpus COUNT: prints the inputs kept, CPU seconds and megabytes for taking up that many seeds.
corpus() {
  local cpu megabytes
  rm -rf "$PROGRAMS/out" "$PROGRAMS/seeds" && mkdir "$PROGRAMS/seeds"
  seq -w 1 "$1" | split --lines 1 --suffix-length 4 - "$PROGRAMS/seeds/"
  "$METER" 600 "$PROGRAMS/meter" gimlet fuzz -i "$PROGRAMS/seeds" -o "$PROGRAMS/out" --runs 0 -- "$PROGRAMS/many" 2>/dev/null
  read -r cpu _ _ megabytes <"$PROGRAMS/meter"
  echo "| $(jq .corpus "$PROGRAMS/out/stats.json") | $cpu | $megabytes |"
}

# Megabytes, descriptors, and kilobytes outside the corpus, over a campaign of 30 minutes.
soak() {
  local out=$PROGRAMS/soak fuzzer minute
  gimlet fuzz -i "$CACHE/libxml2/seeds" -o "$out" --time 1810 -- "$(program libxml2 gimlet)" 2>/dev/null &
  fuzzer=$!
  printf '\n| Minute | Runs | Inputs | MB | Descriptors | KB outside the corpus |\n|---|---|---|---|---|---|\n'
  for ((minute = 5; minute <= 30; minute += 5)); do
    sleep 300
    echo "| $minute | $(jq -r '"\(.execs) | \(.corpus)"' "$out/stats.json") |" \
      "$(awk '/VmRSS/ { print int($2 / 1024) }' "/proc/$fuzzer/status") |" \
      "$(find "/proc/$fuzzer/fd" -mindepth 1 | wc -l) | $(du -sk --exclude corpus "$out" | cut -f 1) |"
  done
  wait "$fuzzer" || [ $? = 1 ]
}

prepare libxml2
if [[ $parts == *' workers '* ]]; then
  for ((n = 1; n <= TRIALS; n++)); do
    for jobs in 1 2; do once scale "$jobs $n" runs $jobs "$n"; done
  done
  echo "Runs in 10 s: one worker $(column scale 1 3 | spread), two $(column scale 2 3 | spread)"
  echo "Two against one: $(ratio "$(column scale 2 3 | median)" "$(column scale 1 3 | median)")"
fi
if [[ $parts == *' sync '* ]]; then
  mkdir "$PROGRAMS/team" && echo && "$GIMLET_HOME/bench/sync" "$PROGRAMS/team"
fi
if [[ $parts == *' corpus '* ]]; then
  many_features
  printf '\n| Inputs | CPU seconds | MB |\n|---|---|---|\n'
  for count in 25000 50000 100000; do corpus $count; done
fi
[[ $parts != *' soak '* ]] || soak
