#!/usr/bin/env bats
# No wrong "Passed" and no false alarm: what gimlet ci must prove before it lets a change through.
# shellcheck disable=SC2016,SC2086,SC2034,SC2030,SC2031 # The build commands are expanded by gimlet's shell.

load common
load ../verdict/edits

BUILD='$CC -g -fsanitize=fuzzer,address *.c -o fuzz'

setup() {
  mkdir "$BATS_TEST_TMPDIR/repo"
  cd "$BATS_TEST_TMPDIR/repo" || return
  printf '%s\n' fuzz '*.so' '*.o' plain.log >.gitignore
  cat >harness.c <<'C'
#include <stddef.h>
int parse(const unsigned char *data, size_t size);
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) { parse(data, size); return 0; }
C
}

# base LINE...: commits a parse() with that body.
base() {
  printf '%s\n' '#include <assert.h>' '#include <stdlib.h>' '#include <string.h>' \
    'volatile int sink; void *volatile keep; /* more */' 'int parse(const unsigned char *d, size_t n) {' \
    'if (n < 1) return 0;' "$@" 'return 0; }' >parse.c
  commit base
}

change() {
  sed -i "$1" "${2:-parse.c}"
  commit change
}

ci() {
  gimlet ci --base HEAD~1 --build "$BUILD" -o ../out --seed 1 --runs 1500 --stop-on-crash \
    ${CHECKS---check none} "$@" -- ./fuzz
}

@test "a changed table, flag or generated file is fuzzed, with or without a base" {
  base 'char b[8]; extern size_t limit; if (n <= limit) memcpy(b, d, n);'
  echo 8 >limit.txt && commit limit
  change 's/8/64/' limit.txt
  BUILD='echo "unsigned long limit = $(cat limit.txt);" | '"$BUILD -xc -"
  run -1 ci
  run -1 ci --no-base
  run -1 ci --carry harness.c
}

@test "prose needs no build, unless the build takes it in" {
  base 'char b[8]; if (n <= LIMIT) memcpy(b, d, n);'
  echo 8 | tee README.md >limits.md
  echo 'fuzz: ; $(CC) -DLIMIT=$$(cat limits.md) -fsanitize=fuzzer,address *.c -o fuzz' >Makefile
  commit docs
  change 's/8/64/' README.md
  BUILD=false run -0 ci
  same "$(jq -c '[.result, .lines[0].status, .behavior, .slowdowns]' ../out/ci.json)" '["untouched","no-code",[],[]]'
  change 's/8/64/' limits.md
  BUILD='make -B' run -1 ci
  mkdir spec && git mv limits.md spec && git rm --quiet Makefile && echo 8 >spec/limits.md && commit moved
  change 's/8/64/' spec/limits.md
  BUILD+=' -DLIMIT=$(cat spec/*)' run -1 ci
}

@test "a file that the program reads as it runs is part of it" {
  base 'char b[8]; size_t limit = 0; FILE *f = fopen("limit.cfg", "r");' \
    'if (fscanf(f, "%zu", &limit) == 1 && n <= limit) memcpy(b, d, n);' 'fclose(f);'
  sed -i '1i #include <stdio.h>' parse.c
  echo 8 >limit.cfg && commit limit
  change 's/8/64/' limit.cfg
  run -1 ci
}

@test "a base that gets the head's library or header is refused" {
  base 'char b[8];' '#include <limit.h>' 'if (n <= LIMIT) memcpy(b, d, n);'
  echo '#define LIMIT 8' >limit.h && commit limit
  change 's/8/64/' limit.h
  CPATH=$PWD run -2 ci
  says "the head's $PWD/limit.h"
  BUILD='$CC -I. -fPIC -shared parse.c -o libp.so && $CC -fsanitize=fuzzer harness.c -L. -lp -o fuzz'
  LD_LIBRARY_PATH=$PWD run -2 ci
  says "loads the head's"
}

@test "a program that make did not build again for a change of flags is refused" {
  base 'char b[8]; if (n <= LIMIT) memcpy(b, d, n);'
  echo 'fuzz: parse.c ; $(CC) -DLIMIT=8 -fsanitize=fuzzer,address *.c -o fuzz' >Makefile && commit make
  make CC=gimlet-cc && touch -d yesterday parse.c && touch -d '1 hour ago' fuzz
  change 's/=8/=64/' Makefile
  BUILD='make' run -2 ci
  says 'older than Makefile'
  BUILD='make -B' run -1 ci
}

@test "a new caller, a copied line or a further condition is new beside the old bug" {
  base 'void copy(char *, const void *, size_t); char b[16];' "if (d[0] == 'A') copy(b, d, n);" \
    "if (d[0] == 'M') memcpy(b, d, n);" "assert(d[0] != 'X');" '/* new */'
  change 's|/\* more \*/|void copy(char *to, const void *from, size_t n) { memcpy(to, from, n); }|'
  seed a A%030d 0 && seed m M%030d 0 && seed x X && seed b B%030d 0 && mv seeds ..
  for edit in "s|/\* new \*/|if (d[0] == 'B') copy(b, d, n);|" "s|/\* new \*/|if (d[0] == 'B')\nmemcpy(b, d, n);|" \
    "s|!= 'X'|& \&\& d[0] != 'B'|"; do
    change "$edit"
    run -1 ci -i ../seeds
    says "input: ../out/findings/"
    same "$(head -c 1 "$(jq -r 'first(.findings[] | select(.fails)).input' ../out/ci.json)")" B
    git reset --quiet --hard HEAD~1
  done
}

@test "a new early return is new though an old one leaks the same object" {
  base 'keep = malloc(9);' "if (d[0] == 'A') return keep = 0, 1;" '/* new */' 'free(keep);'
  change "s|/\* new \*/|if (d[0] == 'B') return keep = 0, 2;|"
  run -1 ci --runs 6000
}

@test "an old leak may move to another helper, but excuses no second leak there" {
  printf '%s\n' '#include <stdlib.h>' 'void *first(int n) { return calloc(9, !!n); }' \
    'void *second(int n) { return calloc(9, !!n); }' >helpers.c
  base 'void *first(int), *second(int);' "if (d[0] != 'A') return 0;" 'keep = first(1);' 'keep = 0;'
  change 's/keep = first(1);/keep = second(1);/'
  run -0 ci --runs 4000
  says 'existing: memory-leak in second'
  change 's/keep = second(1);/keep = second(2);\nkeep = first(2);/'
  run -1 ci --runs 4000
  says 'memory-leak in first'
}

@test "a new leak is not excused by a part of its input that leaks on the base" {
  base "if (d[0] != 'A') return 0;" 'keep = malloc(9);' 'if (n == 1) return keep = 0, 1;' \
    "if (d[1] != 'B' || sink < 1) free(keep);" 'keep = 0;'
  change 's/sink < 1/sink < 0/'
  run -1 ci --runs 4000
}

@test "a leak on the last of many seeds fails the run, though it takes no branch of its own" {
  base 'static void *cache[999]; static int used; cache[used++ % 999] = malloc(1);' \
    'static void (*const release[])(void *) = {free, free};' "release[d[0] == 'Z'](malloc(9));"
  change 's/{free, free}/{free, (void (*)(void *))labs}/'
  for i in {1..400}; do seed "s$i" "x$i"; done
  seed z Z && mv seeds ..
  run -1 ci -i ../seeds --runs 0
  says 'new: memory-leak in parse'
}

@test "a seed that only the head fails on is a regression, also if it is long or in an archive" {
  base "if (d[n - 1] == 'A')" 'abort();'
  change "s/'A'/'B'/"
  seed a A && seed b B && tar -C seeds -cf ../corpus.tar . && rm -r seeds
  run -1 ci -i ../corpus.tar --runs 0
  base 'static char b[1500000];' 'if (n <= 1500000) memcpy(b, d, n);'
  change 's/n <= 15/n <= 25/'
  seed long %02000000d 0 && mv seeds ..
  run -1 ci -i ../seeds --runs 0
  says 'new: global-buffer-overflow'
}

@test "a line that the change mends does not excuse one that it breaks" {
  base 'char *b = calloc(1, 400);' 'sink = d[n];' 'keep = b;' 'sink = b[0];' 'free(b);'
  change 's/d\[n\]/d[0]/; s/b\[0\]/b[400]/'
  run -1 ci --runs 0
}

@test "what shows only in a run by hand is a finding, unless the base shows it too" {
  base 'static void *slot;' "if (d[0] == 'A') free(slot), slot = malloc(1);" \
    "if (d[0] == 'B') free(slot), slot = 0;"
  change '/B/s/free(slot), //'
  seed a A && seed b B && seed c C && mv seeds ..
  run -1 ci -i ../seeds --runs 0
  same "$(findings ../out) $(cat ../out/findings/*/input)" 'memory-leak-parse B'
  run -0 ci -i ../seeds --runs 0 --accept "$(jq -r '.new[0]' ../out/ci.json)"
  change '$a __attribute__((destructor)) static void end(void) { free((char *)malloc(9) + 1 + sink); }'
  run -1 ci --runs 0
  says 'new: bad-free in end at parse.c'
  change 's/n < 1/n == 0/'
  run -0 ci --runs 0
}

@test "a wider way to an old overflow is new, and one through a new feature is old" {
  base '/* prefix */' 'char b[8];' 'size_t limit = 8;' "if (n <= limit || d[0] == 'A')" 'memcpy(b, d, n);'
  change "s|/\* prefix \*/|if (n > 1 \&\& d[0] == '#') d++, n--;|"
  run -0 ci --runs 6000
  says "1 existing finding"
  change 's/limit = 8/limit = 20/'
  run -1 ci --runs 6000
}

@test "an old recursion with larger frames is old, and one that has lost its bound is new" {
  base 'volatile char pad[200]; pad[0] = 0;' "if (d[0] == '[') parse(d + 1, n - 1);" 'sink = pad[0];'
  mkdir ../seeds && head -c 60000 /dev/zero | tr '\0' '[' >../seeds/deep
  change 's/pad\[200\]/pad[300]/'
  run -0 ci -i ../seeds --runs 0
  says "existing: stack-overflow"
  change "s/^sink = pad/if (d[0] == '(') parse(d, n);\n&/"
  run -1 ci -i ../seeds
}

@test "a crash at start-up is a finding, and a program that reads nothing is an error" {
  base 'sink = 1;'
  change '$a int LLVMFuzzerInitialize(int *c, char ***v) { return *(volatile int *)0; }' harness.c
  run -1 ci
  says "new: SEGV in LLVMFuzzerInitialize at harness.c:4"
  printf '#include <stdio.h>\nint main(void) { return fputs("no config\\n", stderr); }\n' >harness.c && commit tool
  change 's/sink = 1/sink = 2/'
  BUILD='$CC -fsanitize=address *.c -o fuzz' run -2 ci --runs 50
  says "never reads its input"
  says "no config"
}

@test "--accept lets one finding through, and no other" {
  base "if (d[0] == 'A') sink = 1;" "if (d[0] == 'B') sink = 2;"
  change 's/sink = 1/abort()/'
  run -1 ci
  id=$(jq -r '.new[0]' ../out/ci.json)
  run -0 ci --accept "$id"
  says "(accepted)"
  says "Passed: 1 new finding (1 accepted)"
  sed -i 's/sink = 2/sink = d[n]/' parse.c
  run -1 ci --accept "$id"
}

@test "a harness that rejects every input is what blocks the change" {
  base 'sink = 1;'
  change 's/{ parse/{ if (size < 100000) return -1; parse/' harness.c
  change 's/sink = 1/sink = 2/'
  run -0 ci --runs 100
  says 'parse.c:7: blocked at harness.c:3'
}

@test "every check is on by default" {
  base 'int *p = calloc(1, 4);' 'if (!p) return 0;' 'if (*p) sink = 1;' 'free(p);'
  change 's/calloc(1, /malloc(/'
  CHECKS='' run -1 ci --runs 200
  says 'new: uninitialised-value'
  run -0 ci --runs 200 -o ../unchecked
}

@test "what did not run is not tested, tests are counted apart, and a blocker is named once" {
  base 'if (sink == 7) {' 'sink += 1;' 'keep = 0;' 'sink += 2;' '}'
  mkdir tests && echo 'int main(void) { return 0; }' >tests/check.c
  change 's/+=/-=/'
  run -0 ci
  [[ ${lines[-1]} == "Not tested: "* ]]
  says "parse.c:8, parse.c:10: blocked at parse.c:7"
  says "0 of 2 changed lines of code reached, 2 blocked; 0 of 1 in tests and examples"
  same "$(jq .tested ../out/ci.json)" false
}

records() {
  cp "$TARGETS/verdict/records.c" . && touch flags
  seed a '\0\1a\3\11abcdefghi' && seed b '\2\310%0200d\1\0' 0 && seed c '\1\4abc' && mv seeds ..
  EDITED=records.c COMPILED=records.c CORPUS=../seeds OBJECTS=$BATS_TEST_TMPDIR/objects
}

@test "whatever plain ASan sees after one edit, the verdict sees" {
  records && commit base
  same "$(plain_verdict)" ok
  for seed in {1..12}; do try_harmful "$seed"; done >../results
  [ "$(grep -c ' fails ' ../results)" -ge 3 ]
  same "$(grep ' fails [^1]' ../results)" ''
}

@test "an old bug that is renamed, moved, extracted or reformatted stays old" {
  records
  sed -i 's/record->length + 1/record->length + (size != 9)/' records.c && commit base
  same "$(for seed in 1 2 3 4; do try_harmless "$seed" copy_body; done | cut -d ' ' -f 1,2,4 | xargs)" \
    'move 0 0 extract 0 0 reformat 0 0 rename 0 0'
  same "$(jq '.existing | length' ../out/ci.json)" 1
}

@test "a fix passes though it uncovers an old report or failed call, but not if it leaks" {
  export CHECKS='--check injected,uninitialized'
  BUILD='$CC -g -fsanitize=fuzzer,address,undefined *.c -o fuzz'
  base "if (d[0] != 'A') return 0;" 'int later(int); int before(void); sink = before();' 'abort();' 'later(d[0]);'
  cat >later.c <<'C'
#include <stdlib.h>
extern void *volatile keep;
int before(void) { volatile int *p = malloc(4), set = 0; if (p && *p == 7) set = 1; free((int *)p); return set; }
void *make(void) { return keep = malloc(1), keep; }
int later(int shift) {
  void *first = malloc(1);
  if (!(keep = malloc(2))) { free(first); free(first); return -1; }
  free(keep); free(first); keep = 0;
  return 1 << shift;
}
C
  commit later && change '/^abort/d'
  seed a A && mv seeds ..
  run -0 ci -i ../seeds --runs 300
  same "$(jq -c '[.findings[] | select(.was_hidden).site.function] | unique' ../out/ci.json)" '["later"]'
  same "$(jq -r '.findings[] | select(.standing == "existing").kind' ../out/ci.json)" uninitialised-value
  says 'Unconfirmed: '
  run -1 ci -i ../seeds --runs 0 --fail-on hidden --base-time 0.1
  sed -i 's/^later.*/void *make(void); make(); keep = 0;/' parse.c && git commit --quiet --all --amend --no-edit
  run -1 ci -i ../seeds --runs 300
  says 'memory-leak in make'
}

@test "a mended crash excuses no new call, no earlier report, no stray index and no changed handler" {
  export CHECKS='--check injected'
  BUILD='$CC -w -g -fsanitize=fuzzer,address,undefined *.c -o fuzz'
  cat >old.c <<'C'
int shift(int by) { return 1 << by; }
void put(int at) { static struct { char a[8], b[80]; } s; s.a[at] = 1; }
void *make(void) { return __builtin_calloc(1, 9); }
C
  base 'int shift(int), k = 3; void put(int), *make(void);' "if (d[0] != 'A') return 0;" 'sink = shift(k);' \
    'abort();' 'put(k);' 'void *a = make();' 'if (!a) return -1;' 'if (!(keep = malloc(5))) {' 'free(a);' \
    'return -1; }' 'free(keep); free(a);'
  seed a A && mv seeds .. && git tag crashing
  for edit in 's/^put(k)/shift(40)/' 's/k = 3/k = 33/;/^put/d' 's/k = 3/k = 8/' '/^free(a)/d'; do
    rm -rf ../out/findings && git reset --quiet --hard crashing && change "/^abort/d;$edit"
    run -1 ci -i ../seeds --runs 100 --base-time 0.1 --without minimizing
  done
}

@test "each seed of a program with its own main is checked for leaks, though it covers nothing new" {
  echo 'int parse(char *, long); int main(void) { char b[9]; return parse(b, read(0, b, 9)); }' >harness.c
  BUILD='$CC -w -include unistd.h -g -fsanitize=address *.c -o fuzz'
  base 'void *v[2] = {0, 0};' 'for (int i = 0; i < 9; i++) { v[d[0] & 1] = malloc(9);' 'free(v[d[0] & 1]); }'
  change 's/^free.*/free(v[0]); }/'
  seed a B && seed b CC && mv seeds ..
  run -1 ci -i ../seeds --runs 0
  says 'memory-leak in parse'
}
