#!/usr/bin/env bats
# However a program is built, its library is instrumented and its bug is found.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$TARGETS"/project/* .
}

finds_bug() {
  rm -rf out
  run -1 gimlet fuzz -o out --seed 1 --runs 20000 --stop-on-crash -- "${1:-./program}"
  same "$(findings)" abort-library_parse
  grep -E '#[0-9] library_parse .*library.c:12' out/findings/*/report.txt
}

# works_with FLAG...
works_with() {
  gimlet-cc "$@" -c library.c harness.c
  gimlet-cc "$@" -fsanitize=fuzzer harness.o library.o -o program
  finds_bug
}

@test "every level of optimisation" {
  for level in -O0 -O1 -O2 -O3 -Os -Og; do works_with $level; done
}

@test "sanitizers, with the fuzzer's names inside a comma list" {
  works_with -O2 -fsanitize=address,fuzzer-no-link,undefined
  gimlet-cc -O1 -fsanitize=fuzzer,address harness.c library.c -o program
  finds_bug
}

@test "link-time optimisation" {
  works_with -O2 -flto
  works_with -O2 -flto=2 -flto-partition=max -fsanitize=address
}

@test "--gc-sections, with each linker" {
  # From Debian 13 on, gold is no part of binutils.
  for linker in bfd lld $(! command -v ld.gold >/dev/null || echo gold); do
    works_with -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections "-fuse-ld=$linker"
  done
}

@test "static, non-PIE and Intel-syntax programs" {
  works_with -O2 -static
  works_with -O2 -fno-pie -no-pie
  works_with -O2 -masm=intel -fcf-protection
}

@test "a static archive, with the harness inside it" {
  gimlet-cc -O2 -c library.c harness.c
  ar rcs all.a library.o harness.o
  gimlet-c++ -fsanitize=fuzzer all.a -o program
  finds_bug
}

@test "a shared library, which also works in a program without Gimlet" {
  gimlet-cc -O2 -fPIC -shared -Wl,--no-undefined library.c -o liblibrary.so
  gimlet-cc -O2 -fsanitize=fuzzer harness.c -L. -llibrary "-Wl,-rpath,$PWD" -o program
  finds_bug
  "$PLAIN_CC" "$ROOT/bench/harnesses/replay_main.c" harness.c -L. -llibrary "-Wl,-rpath,$PWD" -o plain
  ./plain <<<library
}

@test "a library that is opened and closed in the middle of a run" {
  gimlet-cc -O2 -fPIC -shared library.c -o plugin.so
  gimlet-cc -O2 -fsanitize=fuzzer -DDLOPEN='"./plugin.so"' harness.c -o program
  finds_bug
}

@test "plain GCC through pkg-config" {
  # shellcheck disable=SC2046 # Each is a list of flags.
  "$PLAIN_CC" -g $(pkg-config --cflags gimlet) -c library.c harness.c "$ROOT/bench/harnesses/replay_main.c"
  # shellcheck disable=SC2046
  "$PLAIN_CC" ./*.o $(pkg-config --libs gimlet) -o program
  finds_bug
}

@test "make's built-in rules" {
  make CC=gimlet-cc LDFLAGS=-fsanitize=fuzzer LDLIBS=library.o library.o harness
  finds_bug ./harness
}

@test "autotools" {
  autoreconf --install
  ./configure CC=gimlet-cc
  make
  finds_bug
}

@test "CMake, out of tree" {
  CC=gimlet-cc cmake -S . -B 'build dir'
  cmake --build 'build dir'
  finds_bug 'build dir/program'
}

@test "a source path with quotes, spaces and accents stays text" {
  for folder in $'ö "a\\b\' %s;#' 'a"b'; do
    mkdir "$folder" && cp library.c "$folder"
    gimlet-cc -O2 -fsanitize=fuzzer harness.c "$folder/library.c" -o program
    finds_bug
  done
}

@test "the same source gives the same object" {
  for name in first second; do
    gimlet-c++ -O2 -c "$ROOT/tests/torture/templates_comdat.cc" -o object.o
    mv object.o $name.o
  done
  cmp first.o second.o
}

@test "each counter is one instruction on a byte of its own" {
  gimlet-cc -O0 -S library.c
  [ "$(grep -c 'inc' library.s)" -ge 8 ]
  same "$(grep 'inc' library.s | sort | uniq -d)" ''
}

@test "an unknown plugin argument is an error of GCC's" {
  run -1 gimlet-cc -fplugin-arg-gimlet-nonsense -c library.c
  says error
  says nonsense
  [ ! -e library.o ]
}

@test "clang's coverage flags and libFuzzer's library are understood" {
  works_with -O1 -fsanitize-coverage=inline-8bit-counters,trace-cmp -gline-tables-only
  gimlet-cc harness.o library.o -lFuzzingEngine -o program
  finds_bug
}

@test "linker options that would hide the runtime from a shared library are dropped" {
  gimlet-cc -O1 -fPIC -shared library.c -o library.so
  echo '{ local: *; };' >exports.map
  for flags in -Wl,-z,now,--exclude-libs,ALL '-Xlinker --version-script -Xlinker exports.map' \
    -Wl,--version-script=exports.map; do
    # shellcheck disable=SC2086 # Some are several words.
    gimlet-cc -O1 -fsanitize=fuzzer $flags harness.c ./library.so -o program
    finds_bug
  done
}

# checks_in FLAG...: the sanitizers whose checks are in the library, when it is built so.
checks_in() {
  echo 'int at(int *numbers, int index) { return numbers[index + 1]; }' >at.c
  gimlet-cc "$@" -c at.c
  nm at.o | grep -oE '(asan|ubsan)' | sort -u | xargs
}

@test "GIMLET_SANITIZE applies to a command that names no sanitizer of its own" {
  same "$(checks_in -O1)" ''
  export GIMLET_SANITIZE=address,undefined
  same "$(checks_in -O1 -fsanitize=fuzzer-no-link)" 'asan ubsan'
  same "$(checks_in -O1 -fsanitize=undefined)" ubsan
  same "$(checks_in -O1 -fno-sanitize=undefined)" asan
  same "$(GIMLET_SANITIZE=none checks_in -O1)" ''
  works_with -O1
}
