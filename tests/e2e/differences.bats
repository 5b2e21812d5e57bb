#!/usr/bin/env bats
# Changed behaviour and slowdowns, between a base and a head.

load common

# change SED_SCRIPT: commits the folder, and then that edit of parse.c.
change() {
  printf 'fuzz\nout\n' >.gitignore
  commit base
  sed -i "$1" parse.c
  commit head
}

# compare CHECKS [OPTION]...
compare() {
  # shellcheck disable=SC2016 # The build's own shell expands it.
  run gimlet ci --base HEAD~1 -o out --runs 3000 --seed 1 --check "$@" \
    --build '$CC -O1 -fsanitize=fuzzer,address *.c -o fuzz' -- ./fuzz
}

counter() {
  cat >harness.c <<'END'
#include <stddef.h>
int parse(const char *data, size_t size);
int LLVMFuzzerTestOneInput(const char *data, size_t size) { parse(data, size); return 0; }
END
  cat >parse.c <<'END'
#include <stdio.h>
int parse(const char *data, size_t size)
{
    int count = 0;
    for (size_t i = 0; i < size; i++)
        count += data[i] == '[';
    printf("%s:%d: %s at %p\n", __FILE__, __LINE__, __func__, (void *)&count);
    return count;
}
END
  seed brackets '[a[b'
}

@test "a dropped result that changes is reported once, minimised, until it is mended" {
  counter
  change 's/i = 0/i = 1/'
  compare behavior -i seeds --fail-on behavior
  same "$status" 1
  same "$(jq -r '.behavior[] | .base + ", " + .head' out/ci.json)" \
    'parse() returns 1, parse() returns 0'
  same "$(cat out/behavior/*/input)" '['

  sed -i 's/i = 1; i < size/i = 0; i < size \&\& i < 1000000/' parse.c
  compare behavior -i seeds --fail-on behavior
  same "$status" 0
  same "$(ls out/behavior)" ''
}

@test "extracting a function, which moves the lines of a message, shows nothing" {
  counter
  change "s/data\[i\] == '\['/opens(data[i])/; 1a int opens(char c) { return c == '['; }"
  compare behavior,slowdown -i seeds
  same "$(jq -c '[.behavior, .slowdowns]' out/ci.json)" '[[],[]]'
  says 'no difference in behaviour on'
}

@test "a loop that has become quadratic is found by growing past --max-len" {
  counter
  change "s/count += .*/for (size_t k = 0; k <= i; k++) count += k == i \&\& data[k] == '[';/"
  compare slowdown -i seeds --max-len 16
  same "$(jq '.slowdowns | length' out/ci.json)" 1
  [ "$(stat -c %s out/slowdowns/*/input)" -gt 16 ]
}

@test "the input that a removed test used to catch is found from the base's comparison" {
  counter
  sed -i '/int count/a if (size >= 4 && *(const unsigned *)data * 1U == 0xfeedc0de) return -1;' parse.c
  change /feedc0de/d
  compare behavior -i seeds
  same "$(jq -r '.behavior[].base' out/ci.json)" 'parse() returns -1'
  same "$(od -An -tx4 out/behavior/*/input)" ' feedc0de'
}

@test "an input that a removed test used to catch gets turns, though the head shows nothing for it" {
  counter
  cat >parse.c <<'END'
#include <string.h>
int parse(const char *data, size_t size)
{
    volatile char table[4];
    unsigned kind = 0;
    if (size < 8) return 0;
    memcpy(&kind, data, 4);
    if (kind == 0xfeedc0de) return -1;
    /* Only that kind, with a later byte changed, reaches past the table. No branch shows it. */
    table[4 * (((kind ^ 0xfeedc0deUL) - 1) >> 63 & (data[7] ^ data[6]) >> 6 & 1)] = 1;
    return 0;
}
END
  change '/return -1/d'
  rm -r seeds && seed plain abcdefgh
  compare none -i seeds --without constants,room,comparisons
  says stack-buffer-overflow
  same "$status" 1
  rm -r out
  compare none -i seeds --without constants,room,comparisons,removed-tests
  same "$status" 0
}

@test "edits for a removed test keep to --max-len, and to a custom mutator" {
  counter
  cat >parse.c <<'END'
#include <stdlib.h>
#include <string.h>
int parse(const char *data, size_t size)
{
    char text[32] = "";
    memcpy(text, data, size < 31 ? size : 31);
    if (!strcmp(text, "a keyword that is long")) return -1;
    if (size > 8) abort();
    return 0;
}
END
  change /keyword/d
  rm -r seeds && seed short abcd
  compare none -i seeds --max-len 8
  same "$status $(find out/corpus -type f -size +8c)" '0 '
  git reset --quiet --hard HEAD~1 && rm -r out
  echo 'size_t LLVMFuzzerCustomMutator(char *d, size_t n, size_t m, int s) { return n; }' >>harness.c
  sed -i 's/size > 8/size > 8 \&\& size != 32/' parse.c
  change /keyword/d
  compare none -i seeds
  same "$status" 0
}

@test "words that also name functions are compared, in what goes to /dev/null too" {
  counter
  cat >parse.c <<'END'
#include <stdio.h>
void add(void) {}
void sub(void) {}
int parse(const char *data, size_t size)
{
    FILE *file = fopen("/dev/null", "w");
    fputs(size && *data == '[' ? "add" : "sub", file);
    return fclose(file);
}
END
  change 's/== /!= /'
  compare behavior -i seeds
  same "$(jq -r '.behavior[].base' out/ci.json | tr -d '"' | sed 's/sub/add/')" 'standard output has add'
}

@test "a program's files are compared, but not the tree that it runs in, its times or its addresses" {
  cat >parse.c <<'END'
#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void)
{
    FILE *file = fopen("result", "w");
    int first = getchar();
    printf("%s:%d %p %d %ld\n", __FILE__, __LINE__, (void *)&first, getpid(), clock());
    fprintf(file, "%d", first > 'a');
    return fclose(file);
}
END
  # shellcheck disable=SC2016 # The build's own shell expands it.
  local build='$CC -O1 parse.c -o fuzz'
  change "s/first > 'a'/above(first)/; 1a int above(int c) { return c > 'a'; }"
  seed a a
  run -0 gimlet ci --base HEAD~1 -o out --runs 20 --check behavior --sanitize none -i seeds --build "$build" -- ./fuzz
  says 'no difference in behaviour on'

  sed -i 's/c > /c >= /' parse.c
  run -0 gimlet ci --base HEAD~1 -o out --runs 20 --check behavior --sanitize none -i seeds --build "$build" -- ./fuzz
  same "$(jq -r '.behavior[].head' out/ci.json)" 'it writes the file "PATH/result" with "1"'
}
