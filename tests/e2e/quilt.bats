#!/usr/bin/env bats
# A bare gimlet ci in a Debian source package whose patches are still being worked on.

load common

setup() {
  mkdir -p "$BATS_TEST_TMPDIR"/tool/{debian/patches,.pc} && cd "$BATS_TEST_TMPDIR/tool" || return
  # shellcheck disable=SC2016 # Make expands it.
  printf 'build-arch:\n\t$(CC) *.c -o tool\n' >debian/rules
  printf '#include <stdio.h>\nint main(void)\n{\n    return getchar() == 1;\n}\n' >tool.c
}

# new_patch NAME FILE...: what quilt new and quilt add do.
new_patch() {
  echo "$1" | tee -a debian/patches/series >>.pc/applied-patches
  mkdir ".pc/$1" && touch ".pc/$1/.timestamp"
  for file in "${@:2}"; do
    if [ -e "$file" ]; then cp "$file" ".pc/$1"; else touch ".pc/$1/$file"; fi
  done
}

ci() {
  gimlet ci --sanitize none --runs 50 --program tool
}

@test "edits that the top patch's file does not have yet are part of the change" {
  new_patch top.patch tool.c
  printf '\n\n\n\n/* The end. */\n' >>tool.c
  diff -u --label a/tool.c --label b/tool.c .pc/top.patch/tool.c tool.c >debian/patches/top.patch || true
  sed -i '1a #define getchar() (getchar() < 9 ? __builtin_trap(), 0 : 1)' tool.c
  run -1 ci
  says 'new: ILL in main'
}

@test "a top patch needs no file, and what it creates is not in the base" {
  new_patch top.patch tool.c added.c
  echo 'int added(void) { __builtin_trap(); }' >added.c
  sed -i 's/== 1/< 9 \&\& added()/; 1a int added(void);' tool.c
  run -1 ci
  says 'new: ILL'
  [ -e .gimlet/build/base/tree/tool/tool.c ]
  [ ! -e .gimlet/build/base/tree/tool/added.c ]
}

@test "a patch that is listed but not applied is named" {
  new_patch top.patch tool.c
  echo '/* The end. */' >>tool.c
  printf '\n# left-out.patch\n' >>debian/patches/series
  run -0 ci
  [[ $output != *'not applied'* ]]
  printf 'later.patch -p1 # why\r\n' >>debian/patches/series
  run -0 ci
  says 'gimlet: later.patch is in the series but not applied'
}

# tool_with_test COMMAND: a tool that takes -i INPUT, -cs OUTPUT and -v, and fails on an operand.
tool_with_test() {
  cat >tool.c <<'END'
#include <stdio.h>
#include <string.h>
int main(int argc, char **argv)
{
    FILE *input = stdin;
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "-i") && argv[i + 1])
            input = fopen(argv[++i], "r");
        else if (!strcmp(argv[i], "-cs") && argv[i + 1])
            fopen(argv[++i], "w");
        else if (strcmp(argv[i], "-v"))
            return 2;
    return !input || getc(input) == 1;
}
END
  mkdir tests && echo sample >tests/in.txt
  printf '#!/bin/sh\n../%s\n' "$1" >tests/runtests && chmod +x tests/runtests
  new_patch top.patch tool.c
  sed -i 's/getc(input) == 1/(getc(input) == 115 ? __builtin_trap(), 0 : 1)/' tool.c
}

@test "a flag stays beside the file that the tests have it write" {
  tool_with_test 'tool -v -cs out.txt <in.txt'
  run -1 gimlet ci --sanitize none --runs 50
  says 'the program tool -cs gimlet-output.txt has 1 seed from the tests, 1 option'
  says 'new: ILL in main'
}

@test "a flag stays beside the input that it names" {
  tool_with_test 'tool -i in.txt -v'
  run -1 gimlet ci --sanitize none --runs 50
  says 'the program tool -i @@.txt has 1 seed from the tests, 1 option'
  says 'new: ILL in main'
}

@test "a line that only a withdrawn option led to is no longer reached" {
  sed -i 's/void/int argc, char **argv/; /^{/a if (getchar() < 0 || argc > 1)\nif (argc > 1)\nputs("old");' tool.c
  new_patch top.patch tool.c
  sed -i 's/old/new/' tool.c
  run -0 gimlet ci --sanitize none --runs 500 --seed 1 --program tool --require-reach --option=-v
  run -3 gimlet ci --sanitize none --runs 500 --seed 1 --program tool --require-reach
  same "$(jq -r '.lines[].status' .gimlet/ci.json)" blocked
}
