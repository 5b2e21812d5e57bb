#!/usr/bin/env bats
# The checks for uninitialised reads and failed calls.

load common

CHECKS=$TARGETS/checks

# build LIBRARY FLAG...
build() {
  gimlet-cc -w -g "${@:2}" "$CHECKS/harness.c" "$CHECKS/$1.c" -o program
}

# check NAME: runs the seeds and a few mutants.
check() {
  rm -rf out
  gimlet fuzz --check "$1" --runs 100 --seed 1 --timeout 20000 -i seeds -o out -- ./program
}

# line_of LIBRARY COMMENT
line_of() {
  echo "$1.c:$(grep -n "/\* $2 \*/" "$CHECKS/$1.c" | cut -d : -f 1)"
}

seed_words() {
  for word; do seed "$word" '%s and more' "$word"; done
}

@test "each use of uninitialised memory is found, with and without ASan" {
  seed_words HEAP GROW STAK REGI OUTP
  for flags in '-O2 -fsanitize=fuzzer' '-O1 -fsanitize=fuzzer,address' '-O0 -DWITH_MAIN -no-pie'; do
    # shellcheck disable=SC2086 # A list of flags.
    build uninitialized $flags
    run -1 check uninitialized
    same "$(findings | sed 's/uninitialised-value-//g')" 'after_growth in_output in_register on_heap on_stack'
  done
}

@test "an uninitialised read names its use and origin, is minimised, and replays with no flag" {
  seed_words HEAP STAK OUTP POIN
  build uninitialized -O2 -fsanitize=fuzzer
  run -1 check uninitialized
  same "$(cat out/findings/*on_heap*/input)" HEAP

  run -1 gimlet replay out/findings/*on_heap*/input -- ./program
  [[ $output =~ 'uninitialised-value in on_heap '[^\ ]*$(line_of uninitialized 'heap use') ]]
  [[ $output =~ 'A branch depends on an uninitialised value from memory allocated in on_heap '[^\ ]*$(line_of uninitialized 'heap origin') ]]
  says '#1 parse'
  run -1 gimlet replay out/findings/*on_stack*/input -- ./program
  says "$(line_of uninitialized 'stack use')"
  says "from the local variable 'row' of on_stack"
  grep -q '^The output depends on' out/findings/*in_output*/report.txt
  grep -q '^An address or a size depends on' out/findings/*as_pointer*/report.txt
}

@test "a comparison with a constant, a switch and a signature each choose their own fill" {
  seed_words CONS CASE SIGN
  build uninitialized -O1 -fsanitize=fuzzer,address
  run -1 check uninitialized
  same "$(findings | sed 's/uninitialised-value-against_//g')" 'cases constant signature'
  run -1 gimlet replay out/findings/*constant*/input -- ./program
}

@test "one uninitialised read does not hide the next" {
  seed_words BOTH
  build uninitialized -O1 -fsanitize=fuzzer
  run -1 check uninitialized
  same "$(findings | sed 's/uninitialised-value-//g')" 'on_heap on_stack'
}

@test "padding and chance are no uninitialised reads, and a random seed hides none" {
  seed_words padd coin
  build uninitialized -O1 -fsanitize=fuzzer,address
  run -0 check uninitialized
  seed_words SEED
  run -0 check none
  run -1 check uninitialized
  same "$(findings)" uninitialised-value-on_stack
}

@test "a fault in a handler names the failed call, is minimised, and replays" {
  seed x 'x and more'
  build handlers -O1 -fsanitize=fuzzer,address -DANSWER=frees_twice
  run -0 check none
  run -1 check injected
  same "$(findings)" double-free-frees_twice
  same "$(cat out/findings/*/input)" x
  run -1 gimlet replay out/findings/*/input -- ./program
  says 'Gimlet made malloc() fail in wrapper'
  says "$(line_of handlers 'failed call')"

  # The site is named by functions, so it outlasts a shift of lines.
  { printf '\n\n\n' && cat "$CHECKS/handlers.c"; } >shifted.c
  gimlet-cc -O0 -fsanitize=fuzzer,address -DANSWER=frees_twice "$CHECKS/harness.c" shifted.c -o program
  run -1 gimlet replay out/findings/*/input -- ./program
}

@test "an ordinary program without ASan meets a failure at the last of several calls" {
  seed x x
  build handlers -O2 -DWITH_MAIN -DANSWER=on_last_call
  run -1 check injected
  same "$(findings)" SEGV-on_last_call
}

@test "a leak after a failed fopen() is found" {
  seed x x
  build handlers -O1 -fsanitize=fuzzer,address -DANSWER=leaks
  run -1 check injected
  grep -q 'Gimlet made fopen() fail in leaks' out/findings/memory-leak-*/report.txt
}

@test "a leak that needs the second call of realloc() to fail is found" {
  seed x x
  build handlers -O1 -fsanitize=fuzzer,address -DANSWER=loses_buffer
  run -1 check injected
  grep -q 'Gimlet made realloc() fail in loses_buffer' out/findings/memory-leak-*/report.txt
}

@test "giving up, or never checking, is no bug" {
  seed x x
  for answer in gives_up never_checks; do
    build handlers -O1 -fsanitize=fuzzer,address -DANSWER=$answer
    run -0 check injected
  done
}

@test "a harness that ignores a failure is no bug" {
  seed x x
  for use in '++*(volatile int *)counter' 'counter_add(counter)'; do
    cat >careless.c <<END
#include <stdlib.h>
int *counter_create(void);
void counter_add(int *counter);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    int *counter = counter_create();
    $use;
    free(counter);
    return 0;
}
END
    gimlet-cc -O1 -fsanitize=fuzzer,address -DANSWER=clean careless.c "$CHECKS/handlers.c" -o program
    run -0 check injected
  done
}

@test "a handler that an injected failure has run counts as reached, and is saved once" {
  local line
  line=$(line_of handlers handler)
  seed x x
  build handlers -O1 -fsanitize=fuzzer -DANSWER=clean
  run -0 check injected
  gimlet report out --lcov coverage
  grep -Eq "^DA:${line#*:},[1-9]" coverage
  same "$(find out/corpus/.extras -type f | wc -l)" 1
  run -0 gimlet fuzz --check injected --runs 100 -o out -- ./program
  same "$(find out/corpus/.extras -type f | wc -l)" 1
}

@test "both checks reach into a shared library" {
  gimlet-cc -O1 -w -fPIC -shared -Dparse=parse_fills "$CHECKS/uninitialized.c" -o libfills.so
  gimlet-cc -O1 -fPIC -shared -Dparse=parse_calls -DANSWER=on_last_call "$CHECKS/handlers.c" -o libcalls.so
  echo 'int parse(char *d, long n) { return parse_fills(d, n) + parse_calls(d, n); }' >both.c
  gimlet-cc -std=gnu89 -w -fsanitize=fuzzer both.c "$CHECKS/harness.c" -L. -lfills -lcalls -Wl,-rpath,"$PWD" -o program
  seed_words STAK x
  run -1 check uninitialized,injected
  same "$(findings)" 'SEGV-on_last_call uninitialised-value-on_stack'
}

# history_of_handlers ANSWER: a repository whose one commit has that answer.
history_of_handlers() {
  seed x x
  mkdir repository
  cd repository || return
  cp "$CHECKS/harness.c" "$CHECKS/handlers.c" .
  echo program >.gitignore
  commit base
  BUILD="\$CC -O1 -g -DANSWER=$1 -fsanitize=fuzzer,address harness.c handlers.c -o program"
}

judge_last_commit() {
  gimlet ci --base HEAD~1 --build "$BUILD" --check injected --runs 100 -i ../seeds -o ../out -- ./program
}

@test "an old bug in a handler stays old when its call is renamed and renumbered" {
  history_of_handlers frees_twice
  sed -i -e 's/wrapper/obtain/g' -e 's/^    char \*second = obtain(16); /    free(obtain(4));\n&/' handlers.c
  commit rename
  run -0 judge_last_commit
  same "$(jq '.existing | length' ../out/ci.json)" 1
}

@test "a commit that removes the check of a call fails" {
  history_of_handlers clean
  sed -i '/^APART int clean/,/^}/ { /if (first == NULL)/,/}/c\    *(volatile char *)first = 0;
}' handlers.c
  commit unchecked
  run -1 judge_last_commit
  says 'SEGV in clean'
  says '    Gimlet made malloc() fail in '
  [[ $(jq -r '.findings[0].cause' ../out/ci.json) == 'Gimlet made malloc() fail in '* ]]
}

@test "a commit that adds an unchecked call fails, unless the calls beside it are unchecked too" {
  local unchecked='{ char *volatile more = malloc(4); *more = 0; free(more); }'
  history_of_handlers clean
  sed -i "/^APART int \(clean\|never_checks\)/,/^}/ s/^    return 0;/    $unchecked\n&/" handlers.c
  commit unchecked
  run -1 judge_last_commit
  says 'new: SEGV in clean'
  rm -r ../out
  BUILD=${BUILD/clean/never_checks} run -0 judge_last_commit
}

@test "a hang is confirmed though the time runs out meanwhile" {
  history_of_handlers clean
  sed -i 's|/\* handler \*/|for (kept = \&first; kept;) {}|' handlers.c
  commit hang
  run -1 gimlet ci --base HEAD~1 --build "$BUILD" --check injected --time 0.3 --timeout 1500 \
    --base-time 0.1 --stop-on-crash -i ../seeds -o ../out -- ./program
  says 'new: timeout in clean'
}
