#!/usr/bin/env bats
# gimlet ci with no arguments: how it finds the base, the build, the programs and their seeds.
# shellcheck disable=SC2016 # Build commands are expanded by gimlet's shell.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset "${!GITHUB_@}" "${!CI_@}" CHANGE_TARGET GIT_PREVIOUS_SUCCESSFUL_COMMIT CFLAGS CXXFLAGS
  cp -r "$TARGETS/words" words
  cd words || return
}

ci() {
  gimlet ci --seed 1 --runs 300 --base-time 0.5 --sanitize none --check none "$@"
}

plant() {
  sed -i 's|return 1; /\* feature|abort(); /* feature|' src/words.c
}

mend() {
  sed -i 's|abort(); /\* feature|return 2; /* feature|' src/words.c
}

# catches: commits the tree and then a bug, which only a seed from the tests can reach.
catches() {
  commit base && plant && commit bug
  run -1 ci "$@"
  says "words_parse at src/words.c:"
}

# with_cmake [FOLDER]: builds with CMake instead, which looks in that folder for headers first.
with_cmake() {
  rm Makefile
  printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(words C)' \
    "include_directories(${1-} include)" 'add_library(words src/words.c)' >CMakeLists.txt
}

# prose MESSAGE: commits a change that needs no build.
prose() {
  echo "$1" >>README.md && commit "$1"
}

@test "Make: a bug is caught from the tests' strings, and its mend passes on the kept build" {
  catches
  says "the base is HEAD~1"
  says "the harness fuzz/words_fuzzer has"
  same "$(git status --porcelain --ignored)" '!! .gimlet/'
  grep -q '^    #[0-9] words_parse src/words.c:' .gimlet/findings/*/report.txt
  # The base began as a copy of the head's build, and has no trace of that.
  same "$(stat -c %y .gimlet/build/*/tree/words/tools/main.o | uniq | wc -l)" 1
  run -1 grep -r "$PWD/.gimlet/build/head" .gimlet/build/base
  untouched=$(stat -c %y .gimlet/build/*/tree/words/tools/main.o)
  last_head=$(stat -c %y .gimlet/build/head/tree/words/src/words.o)
  mend && commit mend
  run -0 ci
  same "$(stat -c %y .gimlet/build/base/tree/words/src/words.o)" "$last_head"
  same "$(stat -c %y .gimlet/build/*/tree/words/tools/main.o)" "$untouched"
  echo '#define words_parse(...) words_parse(__VA_ARGS__)' >>include/words.h
  run -0 ci
  says "the base is HEAD, since there are uncommitted edits"
  [ .gimlet/build/head/tree/words/tools/main.o -nt include/words.h ]
}

@test "what a Makefile generates is made again, though it lacks the dependency" {
  echo 'int main(void) { return __builtin_puts("#define FEATURE return 1") < 0; }' >src/table.c
  printf 'src/words.o: src/table.h\nsrc/table.h:\n\tcc src/table.c -o table && ./table >$@\n' >>Makefile
  sed -i 's|return 1; /\*|FEATURE; /*|; 2a #include "table.h"' src/words.c
  commit base && sed -i 's/return 1/abort()/' src/table.c && commit bug
  run -1 ci --program words_fuzzer
  same "$(jq '.new | length' .gimlet/ci.json)" 1
}

@test "so is what CMake generates, under any name" {
  rm Makefile
  echo 'int main(void) { return __builtin_puts("#define FEATURE return 1") < 0; }' >table.c
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(words C)
include_directories(include ${CMAKE_BINARY_DIR})
add_executable(table table.c)
add_custom_command(OUTPUT table.gen COMMAND table >table.gen)
add_library(words src/words.c table.gen)
END
  sed -i 's|return 1; /\*|FEATURE; /*|; 2a #include "table.gen"' src/words.c
  commit base && sed -i 's/return 1/abort()/' table.c && commit bug
  run -1 ci
  same "$(jq '.new | length' .gimlet/ci.json)" 1
}

@test "the copy has the tree's empty folders, as of a submodule that is not checked out" {
  mkdir -p vendor/absent
  printf 'src/words.o: | vendor/absent\n' >>Makefile
  commit first
  git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),vendor/absent"
  echo more >>README.md
  catches --program words_fuzzer
}

@test "nothing is removed or written through a link that leads out of the copy" {
  commit base && mv include ../mine && ln -s ../mine include && ln -s "$PWD" top
  before=$(stat -c '%i %y' ../mine/words.h)
  plant
  run -1 ci --program words_fuzzer
  same "$(realpath .gimlet/build/head/tree/words/top)" "$(realpath .gimlet/build/head/tree/words)"
  printf '%032dinclude/words.h\0' 0 >>.gimlet/build/head/manifest
  mend
  run -0 ci --program words_fuzzer
  same "$(stat -c '%i %y' ../mine/words.h)" "$before"
}

@test "a Makefile that CMake has left in the tree is never run, since it would build there" {
  with_cmake && commit base && cmake . >/dev/null
  echo broken >>src/words.c && touch CMakeLists.txt ../stamp
  run -2 ci
  says "src/words.c:21:1: error"
  same "$(find . -name .gimlet -prune -o -type f -newer ../stamp -print)" ""
}

@test "a header that a link or a namesake puts in another's place is built, as is a harness's table" {
  with_cmake port && mkdir port
  echo '#define FEATURE return 1' | tee include/good.h >port/feature.h
  echo '#define FEATURE abort()' | tee include/bad.h >include/feature.h
  sed -i 's|return 1; /\*|FEATURE; /*|; 2a #include "feature.h"' src/words.c
  mkdir fuzz/corpus && printf 'open sesame' >fuzz/corpus/password
  echo 'int table = 1;' >fuzz/table.txt && echo '#include "table.txt"' >>fuzz/words_fuzzer.c
  commit base && rm port/feature.h && commit namesake
  run -1 ci --program words_fuzzer --no-tests
  ln -sf good.h include/feature.h && commit mend && ln -sf bad.h include/feature.h && commit link
  run -1 ci --program words_fuzzer --no-tests
  echo 'int table = 2;' >fuzz/table.txt && commit table
  run -0 ci --program words_fuzzer --no-tests
  [[ $output != *'both builds are the same'* ]]
}

@test "a generated file that the tree holds is made again if the change edits only its input" {
  echo '#define FEATURE return 1' | tee feature.txt >src/table.h
  printf 'src/words.o: src/table.h\nsrc/table.h: feature.txt\n\tcp $< $@\n' >>Makefile
  sed -i 's|return 1; /\*|FEATURE; /*|; 2a #include "table.h"' src/words.c
  commit base && sed -i 's/return 1/abort()/' feature.txt && commit bug
  run -1 ci --program words_fuzzer
  same "$(jq '.new | length' .gimlet/ci.json)" 1
}

@test "a Makefile may name a version of its compiler" {
  mkdir ../bin && ln -s "$(command -v "$PLAIN_CC")" ../bin/gcc-9
  sed -i 's/^CC = gcc/CC = gcc-9/; s/^CPPFLAGS =/& -DWITH_FEATURE/' Makefile
  sed -i 's|.*/\* feature.*|#ifdef WITH_FEATURE\n&\n#endif\n    return 3;|' src/words.c
  PATH=$BATS_TEST_TMPDIR/bin:$PATH catches --program words_fuzzer
}

@test "Make and CMake may name their compiler by its absolute path" {
  compiler=$(command -v gcc) || skip 'no gcc without a version'
  sed -i "s|^CC = gcc|CC = $compiler|; s/^CPPFLAGS =/& -DWITH_FEATURE/" Makefile
  sed -i 's|.*/\* feature.*|#ifdef WITH_FEATURE\n&\n#endif\n    return 3;|' src/words.c
  catches --program words_fuzzer
  git revert --no-edit HEAD && with_cmake
  sed -i "1a set(CMAKE_C_COMPILER \"$compiler\")\nadd_definitions(-DWITH_FEATURE)" CMakeLists.txt
  catches --program words_fuzzer
}

@test "a source that the build compiles past the wrappers is refused, and the remedy works" {
  compiler=$(command -v "$PLAIN_CC")
  sed -i "s|^CC = gcc|BIN = ${compiler%/*}\nCC = \$(BIN)/${compiler##*/}|" Makefile
  commit base && plant && commit bug
  run -2 ci
  says "the build compiled src/words.c into"
  tail -n 2 <<<"$output" >.gimlet.conf
  run -1 ci --program words_fuzzer
}

@test "a Makefile whose default goal only prints help is built all the same" {
  sed -i '1i help:\n\t@echo make all\nall: words' Makefile
  sed -i 's/^CPPFLAGS =/& -DWITH_FEATURE/' Makefile
  sed -i 's|.*/\* feature.*|#ifdef WITH_FEATURE\n&\n#endif\n    return 3;|' src/words.c
  catches --program words_fuzzer
}

@test "the copy lacks a folder that holds only what a build made" {
  printf 'src/words.o: | made\nmade:\n\tmkdir made && touch made/table.h\n' >>Makefile
  sed -i '2a #include "../made/table.h"' src/words.c
  echo table.h >.gitignore && make made
  catches --program words_fuzzer
}

@test "a submodule is copied though a pattern ignores it, also from a split index" {
  mv include ../headers && (cd ../headers && commit headers) && commit first
  git -c protocol.file.allow=always submodule --quiet add ../headers deps/headers
  sed -i 's|-Iinclude|-Ideps/headers|' Makefile && echo deps/ >.gitignore
  git update-index --split-index
  catches --program words_fuzzer
}

@test "the base's links lead out of the tree as the head's do, and into the base's own tree" {
  mv include ../common && ln -s ../common include
  mv src code && ln -s "$PWD/code" src
  commit base && plant && echo >>Makefile && commit bug
  run -1 ci --program words_fuzzer
  same "$(find code -type f)" code/words.c
}

@test "the base gets a submodule that the change moves or replaces by its files" {
  mv include ../headers && (cd ../headers && commit headers) && commit first
  git -c protocol.file.allow=always submodule --quiet add ../headers include && commit base
  git mv include api && sed -i 's/-Iinclude/-Iapi/' Makefile && plant && commit moved
  run -1 ci --program words_fuzzer
  git rm --quiet api && mkdir -p api && cp ../headers/words.h api && commit replaced
  run -0 ci --program words_fuzzer
  says "existing: "
}

@test "a configure script that the change has outdated is made again" {
  printf '%s\n' 'AC_INIT([words], [1])' 'AC_SUBST([FEATURE], ["return 1"])' \
    'AC_CONFIG_FILES([src/table.h])' AC_OUTPUT >configure.ac
  echo '#define FEATURE @FEATURE@' >src/table.h.in
  sed -i 's|return 1; /\*|FEATURE; /*|; 2a #include "table.h"' src/words.c
  autoconf && rm -r autom4te.cache
  commit base && sed -i 's/return 1/abort()/' configure.ac && commit bug
  run -1 ci --program words_fuzzer
  same "$(jq '.new | length' .gimlet/ci.json)" 1
}

@test "an output is no part of a list of files, though it has their ending" {
  rm -r fuzz && sed -i '/^check/,$d' Makefile
  printf '%s\n' '#include <stdio.h>' '#include "words.h"' 'int main(int count, char **words) {' \
    'char text[32]; FILE *in = fopen(words[1], "r"), *out = fopen(words[count - 1], "w");' \
    'return fprintf(out, "%d", words_parse(text, fread(text, 1, 32, in))) < 0; }' >tools/main.c
  for name in a b c d; do printf 'open sesame' >tests/$name.txt; done
  printf '#!/bin/sh\n../words ?.txt out.txt\n' >tests/runtests && chmod +x tests/runtests
  catches
  says "the program words @@.txt gimlet-output.txt has"
}

@test "programs keep their campaigns between rounds, and the one that runs the change gets most" {
  printf '%s\n' '#include "words.h"' 'volatile int never;' 'int LLVMFuzzerTestOneInput(const char *d, size_t n) {' \
    'return never ? words_parse(d, n) : 0; }' >fuzz/other.c
  sed -i 's|^    if (take_options|if (!size) __builtin_abort();\n&|' fuzz/words_fuzzer.c
  commit base && sed -i 's|return 1; /\* feature|return 2; /* feature|' src/words.c && commit edit
  run -0 ci --runs 4000
  jq -e '.programs | map({(.name): .execs}) | add | .["fuzz/words_fuzzer"] > 3400' .gimlet/ci.json
  same "$(grep -c 'fuzzing fuzz/words' <<<"$output") $(grep -c 'still there' <<<"$output")" '4 0'
}

@test "slow seeds from the tests cannot crowd out a sample that the change adds" {
  sed -i 's|^    if (size != 11|if (size == 7) usleep(300000);\nif (size == 99) abort();\n&|; 2a #include <unistd.h>' src/words.c
  for i in $(seq 10 60); do echo "slow$i" >"tests/$i.words"; done
  commit base && sed -i 's|return 1; /\* feature|return 2; /* feature|' src/words.c
  printf %99s '' >tests/new.words && commit sample
  run -1 gimlet ci --time 0.5 --no-base --no-tests --sanitize none --check none --without minimizing
  says 'new: abort in words_parse'
}

@test "the sanitizers come back after a build that failed, or once their obstacle is gone" {
  commit base && echo '#error unfinished' >>src/words.c
  run -2 ci --sanitize address --no-tests
  sed -i 's/^#error.*/#ifdef __SANITIZE_ADDRESS__\n#error\n#endif/' src/words.c
  run -0 ci --sanitize address --no-tests
  says "the build fails with -fsanitize=address"
  commit obstacle && echo >>tools/main.c
  run -0 ci --sanitize address --no-tests
  says "the last build failed with -fsanitize=address"
  git checkout --quiet HEAD~1 -- . && commit mend
  sed -i 's/if (size != 11/if (((volatile char *)text)[size] == 1 || size != 11/' src/words.c
  run -1 ci --sanitize address --no-tests
  says "new: heap-buffer-overflow"
}

@test "a slip in the syntax is not blamed on the sanitizers or on a missing package" {
  commit base && echo 'int slip slop;' >>src/words.c
  run -2 ci --sanitize address
  says "src/words.c:21:10: error"
  [[ $output != *'run as given'* && $output != *'Install what'* ]]
}

@test "a test that the build runs, and that ASan stops, does not cost the sanitizers" {
  sed -i '1i all: words check' Makefile
  commit base
  sed -i 's|^    return 1; /\* feature|    volatile char *p = malloc(4);\n    p[size] = 1;\n    free((char *)p);\n&|' src/words.c
  run -1 ci --sanitize address --program words_fuzzer
  says "new: heap-buffer-overflow"
}

@test "nor does a program that is linked statically" {
  sed -i 's/$(CC) $^/& -static/' Makefile
  catches --sanitize address
  [[ $output != *'run as given'* ]]
}

@test "the sanitizers are not given up for a report on a changed file" {
  commit base
  sed -i 's|^    return 1; /\* feature|    volatile char *p = malloc(4);\n    p[size] = 1;\n    free((char *)p);\n&|' src/words.c
  run -2 ci --sanitize address --build 'make check'
  says "a sanitizer stopped a program that the build runs"
  run -2 ci --sanitize address --build 'make -B CC=$CC check' -- ./words @@
  says "in words_parse src/words.c:20"
}

@test "the library keeps its sanitizers where only the harness's target names one" {
  with_cmake && mkdir fuzz/corpus && printf 'XXopen sesame' >fuzz/corpus/password
  printf '%s\n' 'add_executable(fuzzer fuzz/words_fuzzer.c fuzz/options.c)' \
    'target_link_libraries(fuzzer words -fsanitize=fuzzer,address)' >>CMakeLists.txt
  commit base && sed -i 's/return 1;/return text[size] + 1;/' src/words.c && commit bug
  run -1 ci --sanitize address,undefined --no-tests
  says "new: heap-buffer-overflow"
  sed -i 's/fuzzer,address/fuzzer,undefined/' CMakeLists.txt
  run -1 ci --sanitize address,undefined --no-tests --base HEAD~1
  says "new: heap-buffer-overflow"
}

@test "a test that does not compile stops nothing, and Valgrind is passed by" {
  echo '#include <absent.h>' >tests/needy.c
  sed -i '1i all: words tests/needy.o' Makefile
  sed -i 's|&& ./test_words|\&\& valgrind -q --tool=memcheck ./test_words|; /secret/d' Makefile
  mkdir ../bin && ln -s /bin/false ../bin/valgrind
  PATH=$PWD/../bin:$PATH catches
  says "part of the build failed"
}

@test "where the tests need a missing package, CMake leaves them out, and Gimlet builds what it can" {
  rm Makefile
  cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(words NONE)
OPTION ( WORDS_TESTS "Build the tests" ON)
if(WORDS_TESTS)
  find_package(Absent REQUIRED)
endif()
enable_language(C)
include_directories(include)
add_library(words src/words.c)
END
  catches
  says "1 test that the build ignores"
}

@test "a build system that has rotted gives way, but an error of the change's is shown" {
  sed -i '2a #ifndef BY_MAKE\nrotten\n#endif' src/words.c
  sed -i 's/^CPPFLAGS =/& -DBY_MAKE/' Makefile
  printf '#!/bin/sh\ncc -Iinclude -c src/words.c\n' >configure && chmod +x configure
  touch configure.ac Makefile.am
  catches
  says "autotools failed, so another way is tried"
  echo 'int broken = ;' >>src/words.c
  run -2 ci
  says "error: expected expression"
}

@test "CMake, in a subfolder; a harness that does not build is skipped" {
  rm Makefile && mkdir cmake
  cat >cmake/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(words C)
include_directories(../include)
add_library(words ../src/words.c)
add_executable(test_words ../tests/test_words.c)
target_link_libraries(test_words words)
enable_testing()
add_test(words test_words)
END
  echo 'int LLVMFuzzerTestOneInput(char *data, long size) { return gone; }' >fuzz/broken.c
  catches
  says "with CMake"
  says "skipping the harness fuzz/broken.c"
}

@test "a generated header that the tests write again is no stale source" {
  sed -i '1a #include "made.h"' src/words.c
  catches --build 'echo "#define MADE" >include/made.h && make' \
    --test 'echo "#define AGAIN" >>include/made.h && make check'
}

@test "Meson" {
  rm Makefile
  cat >meson.build <<'END'
project('words', 'c')
words = library('words', 'src/words.c', include_directories: 'include')
test('words', executable('test_words', 'tests/test_words.c', link_with: words, include_directories: 'include'))
END
  catches
  says "with Meson"
}

@test "without a harness, the tests show the program, its options, its data and its seeds" {
  rm -r fuzz
  mkdir share && echo table >share/table
  sed -i '1a #include <stdlib.h>' tools/main.c
  sed -i 's/if (!file)/if (!file || !getenv("TABLE") || !fopen(getenv("TABLE"), "r"))/' tools/main.c
  sed -i 's|./words --level|TABLE=$$PWD/share/table &|' Makefile
  catches
  says "setting TABLE=share/table, as the tests do"
  says "the program words @@.txt has 1 seed from the tests, 1 option"
}

@test "a script is taken for the tests, and its list of files stands for one run on each" {
  rm -r fuzz && sed -i '/^check/,$d' Makefile
  for name in a b c d; do printf 'open sesame %s' $name >tests/$name.txt; done
  printf '#!/bin/sh\n../words *.txt\n' >tests/runtests && chmod +x tests/runtests
  catches
  says "seeds come from the tests: cd tests && ./runtests"
  says "the program words @@.txt has"
}

@test "a program that no test runs starts from the sample files" {
  rm -r fuzz && sed -i '/^check/,$d' Makefile
  printf 'open sesame' >tests/sample.txt
  catches --program 'words @@'
}

@test "a new flag for the harness builds it again, in a folder with spaces" {
  cd .. && mv words 'wörds two' && cd 'wörds two'
  sed -i 's/words_parse(data, size)/PARSE(data, size)/' fuzz/words_fuzzer.c
  commit base && plant && commit bug
  run -0 gimlet init --sanitize none --harness-flag '-DPARSE(data, size)=words_parse(data, 0)'
  run -1 ci --harness-flag -DPARSE=words_parse
}

@test "a change that breaks a harness's build does not pass on the strength of the others" {
  printf '%s\n' '#include "words.h"' 'int LLVMFuzzerTestOneInput(const char *d, size_t n) {' \
    'return words_parse(d, n) * WORDS_OLD; }' >fuzz/other.c
  echo '#define WORDS_OLD 0' >>include/words.h
  commit base && sed -i /WORDS_OLD/d include/words.h && commit rename
  run -2 ci
  says "fuzz/other.c builds on the base but not on the head"
  run -0 ci --program words_fuzzer
  plant
  run -1 ci
}

@test "an object that only registers itself is linked, unless it needs another program" {
  sed -i 's|return 1; /\*|return words_hook ? words_hook() : 1; /*|; 2a int (*words_hook)(void);' src/words.c
  printf '%s\n' 'extern int (*words_hook)(void);' 'static int hook(void) { return 2; }' \
    '__attribute__((constructor)) static void enrol(void) { words_hook = hook; }' >src/hook.c
  sed -i 's|^libwords.a: .*|& src/hook.o|' Makefile
  commit base && sed -i 's/return 2;/__builtin_abort();/' src/hook.c && commit bug
  run -1 ci --no-draft
  says "found abort in hook src/hook.c:2"
  sed -i 's/__builtin_abort();/extern int missing; return missing;/' src/hook.c
  sed -i 's|return words_hook ?.*|abort();|' src/words.c
  run -1 ci --no-draft
  says "words_parse at src/words.c:"
}

@test "seeds that -i gives are named" {
  mkdir ../given && printf 'XXopen sesame' >../given/password
  commit base && plant && commit bug
  run -1 ci --no-tests -i ../given
  says "words_fuzzer has seeds in ../given"
}

# headers_only LINE...: the library is a C++ header that starts with those lines.
headers_only() {
  rm -r Makefile tools tests fuzz/* && mv src/words.c include/words.hpp
  printf '%s\n' "$@" | sed -i '1r /dev/stdin' include/words.hpp
  printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(words CXX)' \
    'add_library(words INTERFACE)' >CMakeLists.txt
  printf '%s\n' '#include "words.hpp"' 'extern "C" int LLVMFuzzerTestOneInput(const char *d, size_t n) {' \
    'return words_parse(d, n) * 0; }' >fuzz/words_fuzzer.cpp
  mkdir fuzz/corpus && printf 'open sesame' >fuzz/corpus/password
}

@test "a library of headers may need a later or an earlier C++ than the compiler's usual one" {
  headers_only 'consteval int late() { return 20; }'
  commit base && sed -i 's/return 1;/abort();/' include/words.hpp && commit bug
  run -1 ci
  sed -i 's/^consteval.*/void early() throw(int);/; s/abort();/return 1;/' include/words.hpp
  run -0 ci
  says "1 of 1 changed block ran"
}

@test "a flag that the harness cannot have got is no ground for a pass" {
  headers_only '#ifdef RISKY' '#define return abort(); return' '#endif'
  commit base && echo 'target_compile_definitions(words INTERFACE RISKY)' >>CMakeLists.txt
  run -0 ci
  says "Not tested"
}

@test "a harness is linked with the library itself, and not with a cut-down variant" {
  printf 'words: | src/words-tiny.o\nsrc/words-tiny.o: src/words.c\n\t$(CC) $(CPPFLAGS) -DTINY -c $< -o $@\n' >>Makefile
  sed -i 's|.*/\* feature.*|#ifndef TINY\n&\n#endif\n    return 3;|' src/words.c
  catches --program words_fuzzer
}

@test "a misuse of C++'s library is a finding, though no sanitizer sees it" {
  headers_only '#include <vector>'
  commit base
  sed -i 's/return 1;/std::vector<char> v(1);\n    v.reserve(99);\n    return v[size] = 1;/' include/words.hpp
  run -1 ci --sanitize undefined
  says "new: abort in words_parse at include/words.hpp:"
}

@test "a harness that is new is built for the base too" {
  mv fuzz .. && plant && commit base
  mv ../fuzz . && sed -i 's/return 0;/return -1;/' src/words.c && commit harness
  run -0 ci
  same "$(jq '.existing | length' .gimlet/ci.json)" 1
}

@test "an old leak stays old under a harness that is new, carried or renamed" {
  sed -i 's|^    return 1; /\* feature|    void *volatile lost = malloc(1);\n    lost = 0;\n&|' src/words.c
  mkdir fuzz/corpus && printf 'XXopen sesame' >fuzz/corpus/password
  mv fuzz .. && commit base && mv ../fuzz . && commit harness
  sed -i 's/return 1;/return 2;/' src/words.c
  run -0 ci --sanitize address --no-tests --base HEAD~1
  says 'existing: memory-leak'
  sed -i '1i /* Lines\n * move. */' fuzz/words_fuzzer.c
  run -0 ci --sanitize address --no-tests --carry fuzz
  says 'existing: memory-leak'
  git mv fuzz/words_fuzzer.c fuzz/parse_fuzzer.c
  run -0 ci --sanitize address --no-tests
  says 'existing: memory-leak'
}

@test "without git, the base is another tree, or this one less a patch" {
  run -2 ci
  says "base-dir = DIR"
  cp -r . ../old
  run -2 ci --base-dir ../old
  says "is the same as this tree"
  plant
  run -1 ci --base-dir ../old
  (cd .. && diff -u old/src/words.c words/src/words.c >bug.patch) || true
  run -1 ci --base-without ../bug.patch
  says "words_parse at src/words.c:"
  mend
  run -2 ci --base-without ../bug.patch
  says "cannot be taken out"
}

@test "in a Debian source package, the top patch is the change and the rules are the build" {
  mkdir -p debian/patches .pc
  printf 'build-arch: build-stamp\nbuild-stamp:\n\t$(MAKE) && touch $@\n' >debian/rules
  cp -r . ../old && plant
  (cd .. && diff -u old/src/words.c words/src/words.c >words/debian/patches/bug.patch) || true
  printf 'earlier.patch\r\nbug.patch\r\n' >.pc/applied-patches
  run -1 ci
  says "top patch, bug.patch"
  says "with debian/rules"
  same "$(stat -c %y .gimlet/build/*/tree/words/tools/main.o | uniq | wc -l)" 1
}

@test "the base is where a branch began, or what the CI service says" {
  commit first
  run -2 ci
  says "base = REV"
  prose second
  run -2 ci --base HEAD
  says "is the head itself"
  git checkout --quiet -b topic && prose third && prose fourth
  run -0 ci
  says "the base is main, where"
  CI_COMMIT_BEFORE_SHA=0000000000000000000000000000000000000000 run -0 ci
  says "the base is main, where"
  CI_COMMIT_BEFORE_SHA=$(git rev-parse HEAD~1) run -0 ci
  says "the base is $(git rev-parse HEAD~1), which GitLab"
  CHANGE_TARGET=release run -2 ci
  says "git fetch origin +refs/heads/release:"
  git checkout --quiet --detach main && git merge --quiet --no-ff --no-edit topic
  GITHUB_BASE_REF=main run -0 ci
  says "the base is HEAD^1"
}

@test "a shallow clone that has lost the start of the branch is refused" {
  commit base && prose first && git checkout --quiet -b topic && plant && commit bug
  prose second && prose third && git checkout --quiet -
  git clone --quiet --depth 2 --no-single-branch --branch topic "file://$PWD" ../shallow && cd ../shallow
  run -2 ci
  says 'This is a shallow clone'
}

@test ".gimlet.conf holds options, a flag overrides it, and its paths stay in the tree" {
  commit first && prose second && prose third
  printf '\xef\xbb\xbf[gimlet]\r\n\tbase=HEAD\r\n  require-reach = no\r\n' >.gimlet.conf
  run -2 ci
  says "is the head itself"
  run -0 ci --base HEAD~2
  ln -s .. up
  for line in 'output = up/out' 'seeds = ../seeds' 'patch-log = .git/config'; do
    printf '[gimlet]\n%s\n' "$line" >.gimlet.conf
    run -2 ci
    says "is not inside the tree"
  done
  printf '[include]\npath = ../other\n' >.gimlet.conf
  run -2 ci
  says "may not include"
  printf '[gimlet]\ntme = 3\n' >.gimlet.conf
  run -2 ci
  says ".gimlet.conf: unknown option 'tme'"
}

@test "gimlet init writes the guesses, which gimlet ci then uses" {
  commit base
  run -0 gimlet init --sanitize none
  same "$(git config -f .gimlet.conf gimlet.program)" fuzz/words_fuzzer
  run -2 gimlet init
  plant
  run -1 ci
  says "with Make, from the last build"
}

@test "gimlet seeds wraps what tests pass as the harness expects, though they fail and hang" {
  gimlet-cc -Iinclude -fsanitize=fuzzer fuzz/*.c src/words.c -o harness
  "$PLAIN_CC" -Iinclude tests/test_words.c src/words.c -o test_words
  run -0 gimlet seeds --test 'false; ./test_words; sleep 600' --test-time 3 -o seeds -- ./harness
  printf '\0\0open sesame' >expected
  same "$(find seeds -type f -exec cmp -s expected {} \; -print | wc -l)" 1
  run -2 gimlet seeds --test true -o none -- ./harness
}

@test "OSS-Fuzz's archive, dictionary and options are found by name" {
  printf 'XXopen sesame' >seed && zip -qm fuzz/words_fuzzer_seed_corpus.zip seed
  echo '"open"' >fuzz/words_fuzzer.dict
  printf '[libfuzzer]\r\nmax_len = 99\r\n' >fuzz/words_fuzzer.options
  catches --no-tests
  says "words_fuzzer_seed_corpus.zip, words_fuzzer.dict, max_len 99"
}

is_gone() {
  [ ! -d "/proc/$1" ]
}

@test "kill -9 leaves no build running" {
  commit base && plant
  gimlet ci --build 'echo $$ >"$BATS_TEST_TMPDIR/pid"; exec sleep 600' 2>/dev/null &
  eventually test -s ../pid
  kill -9 $!
  eventually is_gone "$(cat ../pid)"
}
