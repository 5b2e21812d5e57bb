#!/usr/bin/env bats
# Programs that were built without the plugin, under traps.

load common

setup() {
  needs_zydis
  cd "$BATS_TEST_TMPDIR" || return
}

# plain FILE [FLAG]...: builds tests/targets/plain/FILE into ./program, without the plugin.
plain() {
  "$PLAIN_CC" -O2 "$TARGETS/plain/$1" -o program "${@:2}"
}

library() {
  "$PLAIN_CC" -O2 -shared -fPIC -pthread "$TARGETS/plain/check.c" -o libcheck.so "$@"
}

# hunt [OPTION]... -- PROGRAM...: fuzzes until the first finding.
hunt() {
  gimlet fuzz -o out --seed 1 --runs 20000 --stop-on-crash --without minimizing --trace traps "$@"
}

# put_byte FILE OFFSET ESCAPE
put_byte() {
  printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "a stripped program's three words are solved: PIE, fixed, static and unoptimised" {
  for flags in -pie '-no-pie -fno-pie' -static -O0 '-fno-plt -fno-builtin' \
    -fno-asynchronous-unwind-tables; do
    # shellcheck disable=SC2086 # Some are two flags.
    plain three_words.c -s $flags
    rm -rf out
    run -1 hunt -- ./program @@
    same "$(tr -c '[:lower:]0' . <out/findings/*/input | sed -E 's/^0.ab.crash(\..*)?$/solved/')" solved
  done
}

@test "the three words are not solved without comparisons and constants" {
  plain three_words.c -s
  run -0 gimlet fuzz -o out --seed 1 --runs 1500 --without comparisons,constants -- ./program @@
}

@test "constants from the code alone solve a comparison" {
  plain manners.c -s -pthread
  run -1 hunt --without comparisons,minimizing -- ./program nothing @@
  same "$(head -c 4 out/findings/*/input)" 'BUG!'
}

@test "falling back from the plugin is said, with the reason and the better way" {
  plain three_words.c
  run -0 gimlet fuzz -o out --runs 1 -- ./program
  says './program is not instrumented, so coverage comes from'
  says 'gimlet-cc'
  says 'covering program;'
}

@test "a finding has a stack with lines, and replays" {
  plain three_words.c -g
  seed bug '0 ab crash'
  run -1 hunt -i seeds -- ./program
  same "$(findings)" SEGV-explode
  grep -q '#0 explode .*three_words.c:9' out/findings/*/report.txt
  grep -q '#1 main .*three_words.c:' out/findings/*/report.txt
  run -1 gimlet replay seeds/bug -- ./program
  says 'SEGV in explode'
}

@test "a finding in a stripped program is named by its function's address" {
  plain three_words.c
  address=$(nm program | sed -n 's/^0*\(.*\) t explode$/\1/p')
  strip program
  seed bug '0 ab crash'
  run -1 hunt -i seeds -- ./program
  grep -q "#0 program+0x$address " out/findings/*/report.txt
  grep -q '#1 main ' out/findings/*/report.txt
}

@test "a resumed campaign has the edges that it had" {
  plain maze.c -s -DHARMLESS
  seed walk 'aabbcdefgh'
  run -0 gimlet fuzz -i seeds -o out --seed 1 --runs 1000 --trace traps -- ./program @@
  before=$(jq .edges.covered out/stats.json)
  run -0 gimlet fuzz -o out --runs 0 --trace traps -- ./program @@
  same "$(jq .edges.covered out/stats.json)" "$before"
  [ "$before" -gt 60 ]
}

@test "a library is covered, through its switch and its memcmp" {
  library -s -fno-builtin-memcmp
  plain checker.c -s -L. -lcheck -Wl,-rpath,"$PWD"
  run -1 hunt -- ./program @@
  says 'covering program, libcheck.so;'
  same "$(findings)" SEGV-check
}

@test "the report's frontier shows disassembly and the constant, or lines where there are any" {
  library -s
  plain checker.c -g -L. -lcheck -Wl,-rpath,"$PWD"
  seed long 'twelve bytes'
  run -0 gimlet fuzz -i seeds -o out --runs 0 --trace traps -- ./program @@
  run -0 gimlet report out
  says 'libcheck.so+0x'
  says 'cmp eax, 0x05'
  says 'wants 0x51f00 to 0x51f05'
  run -0 --separate-stderr gimlet report out --json
  jq -e '.frontier[0] | .function == "check" and .behind >= 6' <<<"$output"
  jq -e 'any(.frontier[]; .file // "" | endswith("input.h"))' <<<"$output"
}

@test "--module chooses what is covered" {
  library
  plain checker.c -L. -lcheck -Wl,-rpath,"$PWD"
  run -0 gimlet fuzz -o out --runs 1 --module libcheck --module libc --module absent -- ./program
  [[ $output =~ covering\ (libc.so.6,\ libcheck.so|libcheck.so,\ libc.so.6)\; ]]
  says '--module absent matches nothing'
  run -2 gimlet fuzz -o none --runs 1 --module absent -- ./program
  says 'no code to cover'
}

@test "a library that a run opens is covered" {
  library -s -fno-builtin-memcmp
  plain manners.c -s -pthread -ldl
  run -1 hunt -- ./program dlopen @@
  same "$(findings)" SEGV-check
}

@test "a library that starts a thread as it loads keeps it" {
  library -DTHREADED -fno-builtin-memcmp
  plain checker.c -L. -lcheck -Wl,-rpath,"$PWD"
  run -1 hunt -- ./program @@
  says 'starts threads'
  same "$(findings)" SEGV-check
}

@test "programs that handle, block or ignore signals, or start threads or processes, keep working" {
  plain manners.c -pthread -ldl
  for manner in handle block ignore thread fork; do
    echo "$manner"
    rm -rf out
    run -1 hunt -- ./program "$manner" @@
    same "$(head -c 4 out/findings/*/input)" 'BUG!'
  done
  run -1 pgrep -f "^./program fork"
}

@test "a crash that needs the traps is no finding" {
  plain manners.c -pthread -ldl
  run -0 gimlet fuzz -o out --runs 100 --trace traps -- ./program vain @@
  same "$(jq .failed_runs out/stats.json)" 0
}

@test "hangs, hoarding and endless recursion are blamed on their functions" {
  plain manners.c -pthread -ldl
  seed any 'twelve bytes'
  run -1 hunt -i seeds --timeout 50 -- ./program spin
  run -1 gimlet replay seeds/any --memory 50 -- ./program hoard
  says 'out-of-memory in hoard'
  run -1 gimlet replay seeds/any -- ./program recurse
  says 'stack-overflow in recurse'
  same "$(findings)" timeout-spin
}

@test "an instrumented program can be run under traps as well" {
  gimlet-cc -O2 "$TARGETS/plain/three_words.c" -o program
  run -1 hunt -- ./program @@
  says 'coverage comes from traps, as --trace asks'
}

@test "a program that cannot start is exit 2, with what it said" {
  library
  plain checker.c -L. -lcheck
  run -2 hunt -- ./program @@
  says 'did not start: it exited with status 127'
  says libcheck.so
}

@test "what is no usable program is exit 2, with the cause" {
  plain three_words.c
  library
  printf '#!/bin/sh\n' >script
  head -c 5000 program >shortened
  cp program narrow && put_byte narrow 4 '\x01'
  cp program foreign && put_byte foreign 18 '\xb7'
  # With no section headers, only the segments show that this one is cut short.
  cp shortened headless && put_byte headless 40 '\0\0\0\0' && put_byte headless 60 '\0\0\0\0'
  chmod +x script shortened headless
  for case in 'script:is a script' 'shortened:is cut short' 'headless:is cut short' \
    'narrow:32-bit' 'foreign:another processor' 'libcheck.so:is a library'; do
    run -2 hunt -- "./${case%%:*}"
    says "${case#*:}"
    same "${#lines[@]}" 2
    [ ! -e out ]
  done
}

@test "a program without section headers is covered" {
  plain three_words.c -s
  put_byte program 40 '\0\0\0\0' && put_byte program 60 '\0\0\0\0'
  seed bug '0 ab crash'
  run -1 hunt -i seeds -- ./program @@
  same "$(findings | sed 's/0x.*//')" SEGV-program_
}

@test "--trace plugin and --patch need the plugin" {
  plain three_words.c
  run -2 gimlet fuzz -o out --trace plugin -- ./program
  says 'is not instrumented'
  cp "$TARGETS/plain/three_words.c" . && commit first
  echo 'int more;' >>three_words.c && commit second
  run -2 gimlet fuzz -o out --patch HEAD -- ./program
  says 'is not instrumented'
  run -2 gimlet fuzz -o out --patch HEAD --trace traps -- ./program
  says 'cannot aim'
}
