#!/usr/bin/env bats
# Every failure counts, and an old bug hides nothing.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  harness hidden_faults.c -fsanitize=address -fomit-frame-pointer && mv program asan
  GIMLET_SANITIZE=address,undefined harness hidden_faults.c && mv program both
  harness hidden_faults.c && mv program plain
}

# fuzz BUILD HARNESS [OPTION]...
fuzz() {
  mkdir -p seeds
  gimlet fuzz -i seeds -o out --seed 1 --runs 0 --without minimizing "${@:3}" \
    -- "$BATS_FILE_TMPDIR/$1" "--$2"
}

# tool BODY [FLAG]...: builds a program with a main() of its own, in which c is the first byte.
tool() {
  printf '#include <%s.h>\n' limits signal stdio stdlib string unistd >tool.c
  printf 'void *volatile kept; volatile int sink;\nint main(void) { int c = getchar();\n%s\n}\n' \
    "$1" >>tool.c
  gimlet-cc -O1 tool.c -o tool "${@:2}"
}

@test "a crash behind the program's own handler has its stack, whether that raises or exits" {
  seed a A && seed b B
  for case in plain:raising_handler asan:raising_handler; do
    rm -rf out
    run -1 fuzz "${case%:*}" "${case#*:}"
    same "$(findings)" 'SEGV-write_first SEGV-write_second'
  done
  rm -r out
  run -1 fuzz asan exiting_handler
  same "$(findings)" 'SEGV-write_first SEGV-write_second'
  tool 'signal(SIGSEGV, _exit); if (c == 66) *(volatile int *)8 = 1;' -w
  run -1 gimlet replay seeds -- ./tool
  says 'a: ok'
  says 'b: SEGV in main'
}

@test "a handler that exits when ASan aborts adds no finding of its own" {
  seed a A
  tool 'void leave(int number) { exit(number); } char b[4]; signal(SIGABRT, leave);
    sprintf(b, "%d", c * 1000); sink = b[0];' -fsanitize=address
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
  same "$(findings)" stack-buffer-overflow-main
  grep -q '"reproduced": *true' out/findings/*/finding.json
}

@test "a handler that mends its fault is no finding, and the program sees its own handler" {
  run -0 fuzz plain mending_handler --runs 100
  run -0 fuzz asan mending_handler --runs 100
}

@test "a crash in a forked child is a finding" {
  seed b B
  for build in plain asan; do
    rm -rf out
    run -1 fuzz $build in_child
    same "$(findings)" SEGV-write_second
    jq -e .reproduced out/findings/*/finding.json
  done
}

@test "a leak that shows only in the next run is a finding" {
  run -1 fuzz asan leak_across_runs
  same "$(findings)" memory-leak-leak_across_runs
}

@test "each leak of a run is a finding, with its whole stack though there are no frame pointers" {
  seed n N
  run -1 fuzz asan two_leaks
  same "$(findings)" 'memory-leak-leak_little memory-leak-leak_much'
  same "$(jq -r '[.stack[].function] | join(" ")' out/findings/*little*/finding.json)" \
    'leak_little two_leaks LLVMFuzzerTestOneInput'
}

@test "a leak in a program with its own main is a finding" {
  seed a A && seed b B
  tool 'for (int i = 0; i < 9; i++) { kept = malloc(9); if (c != 66) free(kept); }' -fsanitize=address
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
  same "$(findings) $(cat out/findings/*/input)" 'memory-leak-main B'
}

@test "leak suppressions hold, from a file and from the program" {
  seed n N
  echo leak:leak_much >known
  LSAN_OPTIONS=suppressions=known run -1 fuzz asan two_leaks
  says 'the leaks that known suppresses'
  same "$(findings)" memory-leak-leak_little
  printf '%s\n' 'const char *__lsan_default_suppressions(void) { return "leak:main\n"; }' >own.c
  tool 'for (int i = 0; i < 9; i++) kept = malloc(9);' own.c -fsanitize=address
  run -0 gimlet replay seeds -- ./tool
}

@test "a UBSan report that every input meets neither ends the runs nor hides later bugs" {
  seed wide 'wide\x1f'
  run -1 fuzz both behind_undefined --runs 2000
  same "$(findings)" \
    'heap-buffer-overflow-behind_undefined invalid-shift-base-shift invalid-shift-exponent-shift signed-integer-overflow-add'
  jq -e '.failed_runs < .execs / 2' out/stats.json
  run -1 grep 'signed integer overflow' out/findings/invalid-shift-exponent*/report.txt
}

@test "the same holds in a program with its own main" {
  tool 'sink = INT_MAX; sink++;
    if (c == 66) sink = 1 << c;' -fsanitize=undefined
  run -1 gimlet fuzz -o out --seed 1 --runs 300 -- ./tool
  same "$(findings)" 'invalid-shift-exponent-main signed-integer-overflow-main'
}

@test "a report ends the run where the build says so, or the runtime cannot hear of it" {
  seed a A
  echo 'void __ubsan_on_report(void) {}' >own.c
  for extra in -fno-sanitize-recover=all own.c; do
    rm -rf out
    tool 'sink = INT_MAX; sink++;' -fsanitize=undefined $extra
    run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
    same "$(findings)" signed-integer-overflow-main
  done
}

@test "UBSan's warning of a bad access and the crash on its line are one finding" {
  seed a A
  tool 'if (c == 65) *(int *)kept = 1;' -fsanitize=address,undefined
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
  same "$(findings)" SEGV-main
}

# callers: for each kept input, the line from which it reaches the faulty function.
callers() {
  gimlet replay out/findings/*/input* -- "$BATS_FILE_TMPDIR/both" --second_caller |
    grep -o 'second_caller .*:[0-9]*$' | sort -u
}

@test "a finding keeps an input for each caller, though UBSan has reported the line before" {
  seed a Aa
  run -1 fuzz both second_caller --runs 5000
  same "$(findings)" signed-integer-overflow-add
  same "$(callers | wc -l)" 2
}

@test "a finding keeps an input for each way to a failed check, and the one that it minimised" {
  seed a Axxx && seed b xBxx
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- "$BATS_FILE_TMPDIR/plain" --two_conditions
  same "$(for input in out/findings/*/input*; do cat "$input" && echo; done | LC_ALL=C sort | xargs)" \
    'Ax Axxx xBxx'
}

@test "inputs that get further before an old crash are mutated" {
  seed a note0000
  run -1 fuzz plain before_crash --runs 7000
  same "$(findings)" 'SEGV-write_first abort-on_the_way'
  rm -r out
  run -1 fuzz plain before_crash --runs 7000 --without crashing-inputs
  same "$(findings)" SEGV-write_first
}

@test "a bug keeps its folder when lines shift, and a stale input gives way without being lost" {
  seed a A
  tool 'if (c == 65) sink = 1;
    if (sink) abort();'
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
  before=$(ls out/findings)
  seed a B
  tool 'sink = 0;
    if (c == 66) sink = 1;
    if (sink) abort();'
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./tool
  same "$(ls out/findings)" "$before"
  same "$(cat out/findings/*/input) $(cat out/findings/*/input-*)" 'B A'
}

@test "a harness may take long to set itself up in its first call" {
  seed a x && seed b B
  run -1 fuzz plain slow_setup --timeout 100
  same "$(findings)" SEGV-write_second
}

@test "with -j, a fault that does not reproduce is announced with its place" {
  run -1 fuzz plain stateful --runs 400 -j 2
  says 'SEGV in write_first'
}

@test "--seed with --runs repeats exactly, also after crashes, reports and leaks" {
  for name in both:behind_undefined plain:before_crash asan:two_leaks; do
    for folder in first second; do
      rm -rf $folder
      run -1 gimlet fuzz -o $folder --seed 7 --runs 500 -- "$BATS_FILE_TMPDIR/${name%:*}" "--${name#*:}"
      (cd $folder && find corpus findings -type f && jq .execs stats.json) | sort >$folder.list
    done
    diff first.list second.list
  done
}

@test "C++: one finding for all instances of a template, with short names and the exception's type" {
  cat >program.cc <<'END'
#include <vector>
template <class T> __attribute__((noinline)) int last(unsigned long size) { return std::vector<T>(size).at(size); }
template <class F> __attribute__((noinline)) int call(F function) { return function() + 1; }
static int outer(const char *data, unsigned long size) {
  return call([=] { return *data == 'a' ? last<int>(size) : last<long>(size); });
}
extern "C" int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return size ? outer(data, size) : 0; }
END
  gimlet-c++ -O1 -fsanitize=fuzzer program.cc -o program
  seed a a && seed b b
  run -1 gimlet fuzz -i seeds -o out --runs 0 -- ./program
  same "$(find out/findings -name report.txt | wc -l)" 1
  run -0 cat out/findings/*/report.txt
  says 'abort (uncaught std::out_of_range) in last<int>'
  says 'frames of the standard library'
  says ' outer '
  [[ $output != *_ZN* ]]
}

@test "an allocation of a negative size is a finding, unless the user lets it return NULL" {
  tool 'if (c == 66) free(kept = malloc(c - 166));' -w -fsanitize=address
  run -1 gimlet fuzz -o out --seed 1 --runs 300 -- ./tool
  same "$(findings)" allocation-size-too-big-main
  ASAN_OPTIONS=allocator_may_return_null=1 run -0 gimlet replay out/findings/*/input -- ./tool
}
