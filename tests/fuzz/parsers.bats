#!/usr/bin/env bats
# Gimlet fuzzes its own parsers, under ASan and UBSan. make check-fuzz builds the harnesses.

load ../e2e/common

FIXTURES=$ROOT/tests/fixtures/format-1

# survives HARNESS [SEED]...: no finding, and fuzzing gets further than the seeds alone.
survives() {
  local program=$GIMLET_HOME/sanitized/fuzz/$1 seeded
  mkdir -p seeds
  [ $# = 1 ] || cp "${@:2}" seeds
  for runs in 0 "${FUZZ_RUNS:-3000}"; do
    [ "$runs" = 0 ] || seeded=$(jq .edges.covered out/stats.json)
    if ! gimlet fuzz -i seeds -o out --seed "${FUZZ_SEED:-1}" --runs "$runs" --timeout 10000 -- "$program"; then
      cat out/findings/*/report.txt
      cp -r out/findings "$program-findings"
      return 1
    fi
  done
  [ "$(jq .edges.covered out/stats.json)" -gt "$seeded" ]
}

needs_library() {
  "$PLAIN_CC" -E -include "$1" -x c /dev/null >/dev/null || skip "Gimlet is built without $1"
}

@test "program map" {
  gimlet-cc -O1 -fsanitize=fuzzer "$TARGETS/gates.c" -o program
  objcopy -O binary --only-section=gimlet_map program section
  # The harness has the counters at address 0, so the first record's offset to them becomes 0.
  printf '\0\0\0\0' | dd of=section bs=1 seek=6 conv=notrunc status=none
  truncate --size $((10 + $(od -An -tu4 -j2 -N4 section))) section
  survives map section
}

@test "the other sections" {
  gimlet-cc -c "$ROOT/tests/fixtures/sections-1/harness.s"
  objcopy --dump-section gimlet_crossings=crossings --dump-section gimlet_manifest=manifest harness.o
  survives sections crossings manifest
}

@test "ELF" {
  gimlet-cc -O1 -g0 -fPIC -shared -nostartfiles -Wl,-z,noseparate-code,-z,norelro "$FIXTURES/subject.c" -o library
  "$PLAIN_CC" -O2 -g -Wl,-z,noseparate-code,-z,norelro "$TARGETS/plain/maze.c" -o program
  survives elf library program
}

@test "diff" {
  cp "$FIXTURES/subject.c" .
  survives diff "$FIXTURES/subject.diff" "$ROOT/examples/wave/cue-points.patch"
}

@test "patch map" {
  survives patch_map "$FIXTURES/subject.map"
}

@test "dictionary" {
  seed tokens '# A comment\n"plain"\nname@2="a\\x00\\\\\\"b"\n'
  survives dictionary
}

@test "source" {
  cp "$FIXTURES/small.model" svm.model
  survives source "$TARGETS"/errors/{shapes,overruled}.c "$TARGETS"/{std_string.cc,patch/lib/limits.h}
}

@test "model" {
  survives model "$FIXTURES/small.model"
}

@test "invariants" {
  survives invariants "$FIXTURES/subject.invariants"
}

@test "Intel PT stream" {
  needs_library intel-pt.h
  needs_library Zydis/Disassembler.h
  "$PLAIN_CC" -O1 -fno-pie -no-pie "$TARGETS/plain/maze.c" -o traced
  local main sync
  main=$(nm traced | awk '$3 == "main" { for (i = 15; i > 4; i -= 2) printf "\\x%s", substr($1, i, 2) }')
  sync=$(printf '\\x02\\x82%.0s' {1..8})
  # PSB, 64-bit mode, PSBEND; tracing starts at main(); ways, a jump to main(), ways; it stops.
  seed trace "$sync\x99\x01\x02\x23\x71$main\x6d$main\x0a\x6d$main\xd4\x01"
  survives pt_stream
}

@test "campaign state" {
  seed journal '%1024s%s\niname\n' '' 'f[5,77,true,true,"abort","parse"]'
  survives campaign "$FIXTURES"/campaign/{stats.json,timeline.tsv} \
    "$ROOT"/tests/fixtures/project-1/results/{behavior/*/difference.json,findings/double-*/.extras/input.json}
}

@test "a project's settings and logs" {
  seed settings '[gimlet]\nmax_len = 3\nint name(void) {}\n'
  seed steps '4\0/tree\0-c\0-Iinclude\0a.c\0'
  # shellcheck disable=SC2016 # It is a variable of make's.
  seed script '#ifndef KIND\n#error\noption(WITH_TESTS)\nforeach(k a b)\n-DKIND=$(k)\n'
  seed option '\x2d-size "%%dx%%d" 5%%%%\0--size\0%s\0%s' 3x4 5%
  survives project
}

@test "a target's output" {
  seed asan '==1==ERROR: AddressSanitizer: SEGV\n    #0 0x10  (a+0x10)\n\nSUMMARY: AddressSanitizer: SEGV\n'
  seed leak 'Direct leak of 1 byte(s) in 1 object(s) allocated from:\n    #0 0x10  (a+0x10)\n\n'
  seed messages 'a.c:7:1: runtime error: f<a<b> >::operator<< at 0x7ffe12345678, line 3, version 1.2\n'
  seed values '\1\0\0\0\6\0\0\0\2\0\0\0ab'
  survives output
}

@test "an input to grow" {
  seed text '<a x="1">[1, {"b": 2}]</a>\n'
  seed der '\x30\x08\x30\x03\x02\x01\x07\x04\x01a'
  seed riff 'RIFF\x0e\0\0\0WAVEdata\x02\0\0\0ab'
  survives growth
}

@test "a header's listings" {
  printf '#define LIMIT (1 << 4)\n#define VERSION "1"\nint parse(const char *text, void (*each)(int));\n' >a.c
  "$PLAIN_CC" -fsyntax-only -aux-info functions "$PWD/a.c"
  "$PLAIN_CC" -E -dD "$PWD/a.c" | tail -n 4 | cat functions - >both
  survives listings both
}

@test "an archive of seeds" {
  echo one >a && echo two >b
  zip --quiet both.zip a b && tar --create --blocking-factor 1 --file both.tar a b
  survives seed_archive both.zip both.tar
}
