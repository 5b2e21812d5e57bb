#!/usr/bin/env bats
# A puzzle for each feature of the search. They are seeded, and bounded by runs.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness puzzles.c
}

# attempt PUZZLE [OPTION]...
attempt() {
  rm -rf out
  run gimlet fuzz -o out --seed 1 --runs "${RUNS:-40000}" --stop-on-crash "${@:2}" \
    -- "$BATS_FILE_TMPDIR/program" "--$1"
}

solves() {
  attempt "$@"
  same "$1: $status $(findings | cut -d- -f1)" "$1: 1 abort"
}

fails() {
  attempt "$@"
  same "$1: $status" "$1: 0"
}

# Constants are off in both, since a token could also land in the right place by luck.
needs_comparisons() {
  for puzzle; do
    solves "$puzzle" --without constants
    fails "$puzzle" --without constants,comparisons
  done
}

@test "new edges lead through four bytes, with no seeds" {
  RUNS=1000000 solves edges --without comparisons,constants
}

@test "hit counts lead through a loop" {
  RUNS=3000000 solves counts --without comparisons,constants
}

@test "integers of every width and byte order are solved" {
  needs_comparisons little_endian big_endian
}

@test "ranges, checksums, switches and decimal numbers are solved" {
  needs_comparisons narrow_range checksum switches
  seed number 4711
  solves decimal -i seeds --without constants
  fails decimal -i seeds --without constants,comparisons
}

@test "a comparison of the length is solved" {
  needs_comparisons long_input
}

@test "memcmp and the strcmp family are solved" {
  needs_comparisons with_memcmp with_strcmp with_strncmp with_strcasecmp with_strncasecmp
}

@test "strstr and memmem are solved" {
  needs_comparisons with_strstr with_memmem
}

@test "std::string comparisons are solved at -O0 and -O2" {
  for level in -O0 -O2; do
    harness std_string.cc "$level"
    run -1 gimlet fuzz -o "on$level" --seed 1 --runs 100000 --stop-on-crash --without constants -- ./program
  done
  run -0 gimlet fuzz -o off --seed 1 --runs 100000 --without constants,comparisons -- ./program
}

@test "the program's strings form a dictionary" {
  solves constant --without comparisons
  fails constant --without comparisons,constants
}

@test "a dictionary works however it was saved" {
  local value='"token\\"\\\\\\xFF\\x0a"'
  fails dictionary
  for format in "$value" "# comment\n\nname=$value\n" "\xef\xbb\xbf \tname@2 = $value \r\n\r\n"; do
    seed 'dïct' "$format"
    solves dictionary --dict seeds/dïct
  done
}

@test "splicing joins two seeds" {
  seed first 'z9x8c7v6........'
  fails splice -i seeds --without comparisons,constants
  seed second '........q1w2e3r4'
  solves splice -i seeds --without comparisons,constants
}

@test "unstable edges neither flood the corpus nor stop the search" {
  RUNS=1000000 solves unstable --without comparisons,constants
  [ "$(jq .edges.unstable out/stats.json)" -gt 0 ]
  [ "$(jq .corpus out/stats.json)" -lt 20 ]
}

@test "the same seed and number of runs give the same corpus" {
  fails counts --runs 5000 --without comparisons
  mv out first
  fails counts --runs 5000 --without comparisons
  diff -r first/corpus out/corpus
  same "$(jq .execs out/stats.json)" "$(jq .execs first/stats.json)"
}

@test "an archive of seeds is not itself run as one" {
  seed a a && tar -cf corpus.tar seeds
  echo 'int LLVMFuzzerTestOneInput(const char *d, long n) { return n > 300 && !__builtin_memcmp(d + 257, "ustar", 5) ? __builtin_trap(), 0 : 0; }' >tar.c
  gimlet-cc -fsanitize=fuzzer tar.c -o program
  run -0 gimlet fuzz -i corpus.tar -o out --seed 1 --runs 600 --without comparisons,constants -- ./program
  cp corpus.tar seeds
  run -1 gimlet fuzz -i seeds -o out --runs 0 --without minimizing -- ./program
}

@test "an input with a huge size field gives way to one with a small size" {
  cat >sized.c <<'END'
#include <stdlib.h>
#include <string.h>
void *volatile kept;
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char text[10] = "";
  unsigned count;
  if (size != 10) return -1;
  memcpy(&count, data + 1, 4), memcpy(text, data + 1, 9);
  free(kept = malloc(3 * (*data == 'l' ? count : *data == 'b' ? __builtin_bswap32(count) : atoi(text)) % (1 << 25) + 9));
  return 0;
}
END
  gimlet-cc -fsanitize=fuzzer,address sized.c -o sized
  for pair in 'l\x21\x43\x65\x00.....:l\x21\x00\x00\x00.....' 'b\x00\x65\x43\x21.....:b\x00\x00\x00\x21.....' d7654321..:d0000021..; do
    rm -rf on off && seed a "${pair%:*}"
    gimlet fuzz -i seeds -o on --seed 1 --runs 12 -- ./sized
    gimlet fuzz -i seeds -o off --seed 1 --runs 12 --without lightening -- ./sized
    light=$(printf %b "${pair#*:}" | md5sum | cut -c1-32)
    same "$(md5sum {on,off}/corpus/* | grep "$light" | grep -o ' o[nf]*/')" ' on/'
  done
}
