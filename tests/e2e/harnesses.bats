#!/usr/bin/env bats
# Harnesses and command lines that were written for libFuzzer or AFL, and ordinary programs.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness faults.c -pthread -fsanitize=address
}

setup() {
  cd "$BATS_TEST_TMPDIR" && FAULTS=$BATS_FILE_TMPDIR/program
}

finds_abort() {
  rm -rf out
  run -1 gimlet fuzz -o out --seed 1 --runs "${RUNS:-5000}" --stop-on-crash -- "$@"
  same "$(findings | cut -d- -f1)" abort
}

@test "a program with its own main reads standard input, @@, or @@ inside an argument" {
  gimlet-cc -O2 "$TARGETS/plain_main.c" -o program
  finds_abort ./program
  finds_abort ./program @@
  finds_abort ./program --in=@@
  same "$(cat out/findings/*/input)" 'magic!'
}

@test "run by hand, an instrumented program behaves as a plain one" {
  gimlet-cc -O2 "$TARGETS/plain_main.c" -o program
  run -1 ./program <<<ab
  same "$output" '3 bytes'
}

@test "AFL harnesses work with the test-case buffer, the loop, or a deferred start" {
  for style in BUFFER LOOP DEFERRED; do
    rm -f starts
    gimlet-cc -O2 -Wall -Wextra -Werror -D$style "$TARGETS/afl_harness.c" -o program
    same "$(./program <<<abc)" '4 bytes'
    finds_abort ./program
    [ "$(wc -l <starts)" -lt 10 ]
  done
}

@test "an AFL harness compiles as C++" {
  gimlet-c++ -O2 -Wall -Wextra -Werror -DBUFFER -x c++ "$TARGETS/afl_harness.c" -o program
  finds_abort ./program
}

@test "a custom mutator replaces the built-in ones, and can call them" {
  harness custom_mutator.c
  RUNS=2000000 finds_abort ./program
}

@test "a custom crossover is used" {
  harness custom_mutator.c -DCROSSOVER
  RUNS=200 finds_abort ./program
}

@test "an input for which the harness returns -1 is not kept" {
  seed k k
  run -0 gimlet fuzz -i seeds -o out --seed 1 --runs 5000 -- "$FAULTS" --reject
  [ "$(find out/corpus -type f | wc -l)" -gt 3 ]
  for input in out/corpus/*; do same "$(head -c 1 "$input")" k; done
}

@test "a harness replays the files on its command line" {
  seed good fine && seed bad '!'
  run -0 "$FAULTS" --overread seeds/good
  run -1 "$FAULTS" --overread seeds/good seeds/bad
  says heap-buffer-overflow
  run -2 "$FAULTS" --overread absent
}

@test "libFuzzer's command line fuzzes, and writes to the first folder" {
  seed a '(x0' && mkdir corpus && echo '"word"' >words
  run -0 "$FAULTS" --harmless corpus seeds -runs=2000 -seed=1 -max_len=20 -dict=words \
    -close_fd_mask=3 -print_final_stats=1 -rss_limit_mb=500 -timeout=5
  says stat::number_of_executed_units
  [ "$(find corpus -type f | wc -l)" -gt 3 ]
  same "$(find corpus -type f -size +20c) $(ls seeds)" ' a'
  run -0 "$FAULTS" --harmless -max_total_time=1
}

@test "libFuzzer's artifact names and exit codes are kept" {
  seed bang '!' && mkdir artifacts
  for case in overread:crash:77 leak:leak:77 hang:timeout:70 grow:oom:71; do
    IFS=: read -r name prefix code <<<"$case"
    run "-$code" "$FAULTS" "--$name" seeds -artifact_prefix=artifacts/ -rss_limit_mb=100 \
      "-timeout=$([ "$name" = hang ] && echo 1 || echo 20)"
    same "$(cat "artifacts/$prefix"-*)" '!'
  done
  run -0 "$FAULTS" --leak seeds -detect_leaks=0 -runs=100
}

@test "libFuzzer's -merge and -jobs work, and an unknown flag is refused" {
  seed a 0 && seed b x && seed c y && mkdir merged
  run -0 "$FAULTS" --harmless -merge=1 merged seeds
  same "$(find merged -type f | wc -l)" 2
  run -0 "$FAULTS" --harmless merged -jobs=2 -runs=500
  grep 'Done' fuzz-0.log
  grep 'Done' fuzz-1.log
  run -2 "$FAULTS" --harmless merged -no_such_flag=1
  says no_such_flag
}

@test "a harness finds gimlet where it was built when it is not on PATH" {
  PATH=/usr/bin:/bin run -0 "$FAULTS" --harmless -runs=100
  says 'Done'
}

@test "libFuzzer's -fork goes on past a crash only if told to" {
  seed bang '!'
  run -77 "$FAULTS" --overread seeds -fork=2
  rm crash-*
  run -0 "$FAULTS" --overread seeds -fork=2 -ignore_crashes=1 -runs=200
  compgen -G 'crash-*'
}

@test "libFuzzer's -minimize_crash and -malloc_limit_mb work" {
  seed long '%0100dneedle' 1
  run -0 "$FAULTS" --needle -minimize_crash=1 -exact_artifact_path=small seeds/long
  same "$(cat small)" needle
  echo '#include <stdlib.h>
    int LLVMFuzzerTestOneInput(void) { void *volatile p = malloc(30 << 20); free(p); return 0; }' >big.c
  gimlet-cc -fsanitize=fuzzer,address big.c -o big
  run -71 ./big -malloc_limit_mb=10 small
  run -0 ./big -malloc_limit_mb=100 small
}

@test "a weak main gives way to the harness, a real one does not, and one may call the driver" {
  echo '#include <stdlib.h>
    int LLVMFuzzerTestOneInput(const char *d, size_t n) { if (n && *d == 7) abort(); return 0; }' >h.c
  echo 'WEAK int main(void) { return 5; }' >main.c
  gimlet-cc -fsanitize=fuzzer '-DWEAK=__attribute__((weak))' h.c main.c -o program
  finds_abort ./program
  gimlet-cc -fsanitize=fuzzer -DWEAK= h.c main.c -o program
  run -5 ./program
  echo 'int LLVMFuzzerTestOneInput(), LLVMFuzzerRunDriver(int *, char ***, void *);
    int main(int n, char **v) { return LLVMFuzzerRunDriver(&n, &v, LLVMFuzzerTestOneInput); }' >main.c
  gimlet-cc -fsanitize=fuzzer-no-link h.c main.c -o program
  finds_abort ./program
}

@test "FuzzedDataProvider takes the same bytes as LLVM's" {
  gimlet-c++ -std=gnu++11 -Wall -Werror -H "$TARGETS/data_provider.cc" -o ours 2>headers
  grep 'lib/gimlet/include/fuzzer/FuzzedDataProvider.h' headers
  ./ours >ours.txt
  # What the program prints with the header of Debian's libclang-rt-19-dev.
  same "$(sha256sum <ours.txt)" '68ab965cec2deede593bb43f75a22d7d524074747e5946a9413329bf07284ce4  -'
  llvm=$(compgen -G '/usr/lib/llvm-*/lib/clang/*/include/fuzzer' | tail -n 1)
  if [ -n "$llvm" ]; then
    mkdir llvm && ln -s "$llvm" llvm
    "$PLAIN_CXX" -I llvm -include limits "$TARGETS/data_provider.cc" -o theirs
    ./theirs | cmp ours.txt
  fi
}

@test "where ptrace is denied, leaks go unchecked with a notice, and nothing is found" {
  "$PLAIN_CC" "$TARGETS/deny.c" -o deny
  run -0 ./deny ptrace gimlet fuzz -o out --runs 100 -- "$FAULTS" --harmless
  says 'leaks cannot be checked'
}

@test "comparisons are solved where code may not be made writable" {
  "$PLAIN_CC" "$TARGETS/deny.c" -o deny
  run -1 ./deny writable-code gimlet fuzz -o out --seed 1 --runs 3000 --without constants \
    --stop-on-crash -- "$FAULTS" --needle
  same "$(findings)" abort-needle
}
