#!/usr/bin/env bats
# gimlet patch: which blocks a change marks, however the change is given.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$TARGETS/patch" repo
  cd repo || return
  commit base
}

build() {
  gimlet-cc -fsanitize=fuzzer harness.c lib/*.c -o ../program "$@"
}

build_old() {
  build && mv ../program ../old
}

# change FILE SED_SCRIPT: edits, commits and builds.
change() {
  sed -i "$2" "$1"
  commit change
  build
}

# functions ARGUMENT...: the names that gimlet patch lists, on one line.
functions() {
  gimlet patch --json "$@" -- ../program | jq -r '[.functions[].name] | sort | join(" ")'
}

# places ARGUMENT...: the blocks' places, on one line.
places() {
  gimlet patch --json "$@" -- ../program |
    jq -r '[.blocks[] | "\(.file):\(.line)"] | unique | join(" ")'
}

@test "a changed line marks its block and names its function" {
  change lib/util.c 's/return -2/return -3/'
  run -0 gimlet patch HEAD --json -- ../program
  same "$(jq -c . <<<"$output")" '{"functions":[{"file":"lib/util.c","name":"copy_name"}],"blocks":[{"file":"lib/util.c","line":25,"function":"copy_name"}]}'
  run -0 gimlet patch HEAD -- ../program
  same "$output" "lib/util.c: copy_name: 1 block, at 25"
}

@test "a deletion marks only the code that would have run next to it" {
  change lib/util.c '24,26d'
  same "$(places HEAD)" lib/util.c:24
  change lib/util.c '/TRACE();/d'
  same "$(places HEAD)" lib/util.c:32
}

@test "an operand on a line of its own, and a case label, mark their statements" {
  change lib/util.c "s/^ *4);/           9);/; s/case 'b'/case 'c'/"
  same "$(places HEAD)" "lib/util.c:48 lib/util.c:62"
}

@test "comments, layout, moved functions and renamed files mark nothing" {
  build_old
  sed -i -e '1i /* A comment that moves every line. */' -e 's/^    if (length < 0)/if(length\n<0) \/\/ why/' \
    -e '15,19{H;d}' -e "\$G" lib/util.c
  git mv lib/util.c lib/utilities.c
  change lib/limits.h 's/NAME_LIMIT 16/NAME_LIMIT  16 \/* bytes *\//'
  run -0 --separate-stderr gimlet patch HEAD -- ../program
  same "$output" ""
  # shellcheck disable=SC2154 # Bats sets it.
  same "$stderr" "gimlet: HEAD touches no code in ../program"
  same "$(functions HEAD --old ../old)" ""
}

@test "the old build clears what compiles alike, and shows what only a flag changed" {
  build_old
  change lib/util.c 's/return -1;/{ return (-1); }/; s/(unsigned char)byte/(signed char)byte/'
  same "$(functions HEAD)" "classify copy_name"
  same "$(functions HEAD --old ../old)" classify
  build -DNEVER_DEFINED
  same "$(functions HEAD --old ../old)" "classify descend"
}

@test "code that a comment swallows is a deletion" {
  change lib/util.c '24i /*
27i */'
  same "$(places HEAD)" lib/util.c:29
}

@test "macros, constants and inline functions mark the blocks that use them" {
  change lib/limits.h 's/NAME_LIMIT 16/NAME_LIMIT 17/'
  same "$(places HEAD)" "lib/util.c:24 lib/util.c:27"
  change lib/limits.h 's/(x) \* 2/(x) * 3/; s/DEPTH_LIMIT = 9/DEPTH_LIMIT = 8/'
  same "$(functions HEAD)" "descend scale"
  change lib/limits.h 's/> 99 ?/> 98 ?/'
  same "$(functions HEAD)" "clamp scale"
}

@test "tables, initialisers and array sizes mark their users, even with the old build" {
  build_old
  change lib/util.c 's/3, 4,/3, 5,/; s/verbosity = 1/verbosity = 0/; s/digits\[8\]/digits[2]/'
  same "$(functions HEAD)" "LLVMFuzzerTestOneInput copy_name scale weigh"
  same "$(functions HEAD --old ../old)" "LLVMFuzzerTestOneInput copy_name scale weigh"
}

@test "a table's entries may be in a file of their own" {
  echo '3, 4,' >lib/weights.inc
  change lib/util.c 's/^ *3, 4,/#include "weights.inc"/'
  change lib/weights.inc 's/4/5/'
  same "$(functions HEAD)" weigh
}

@test "an inactive arm, and a file that only shares a name, mark nothing" {
  sed -i 's/depth += 7/depth += 8/' lib/util.c
  change tool/util.c 's/kind +/kind -/; s/LIMIT 3/LIMIT 4/'
  same "$(functions HEAD)" ""
  git diff HEAD~1 >../change.diff
  same "$(functions ../change.diff)" ""
}

@test "ranges, merge bases, old commits and the work tree" {
  git checkout --quiet -b side
  sed -i 's/return 2;/return 3;/' lib/util.c && commit side
  git checkout --quiet main
  sed -i 's/return -2/return -3/' lib/util.c && commit first
  sed -i '1i /* One */\n/* Two */' lib/util.c
  sed -i 's/kind & 3/kind \& 1/' lib/util.c && commit second
  sed -i 's/depth + 1/depth + 2/' lib/util.c
  build
  same "$(functions HEAD~2..HEAD)" "copy_name weigh"
  same "$(functions side..main)" "classify copy_name weigh"
  same "$(functions side...main)" "copy_name weigh"
  same "$(places HEAD~1)" lib/util.c:27
  same "$(functions WORKTREE)" descend
  same "$(functions side...WORKTREE)" "copy_name descend weigh"
}

@test "diff files of every common kind give the same blocks" {
  cp -r . ../before
  git mv lib/util.c 'lib/út il.c' && commit rename && git mv 'lib/út il.c' lib/moved.c && commit back
  git mv lib/moved.c lib/util.c && commit again
  change lib/util.c 's/return -2/return -3/; /TRACE();/d'
  mkdir ../diffs
  git diff HEAD~1 >../diffs/git
  git diff --no-prefix HEAD~1 >../diffs/no-prefix
  git diff --color HEAD~1 >../diffs/coloured
  git diff -U0 HEAD~1 >../diffs/no-context
  git format-patch --stdout HEAD~4 >../diffs/mails
  sed 's/$/\r/' ../diffs/git >../diffs/crlf
  iconv -t UTF-16 ../diffs/git >../diffs/utf-16
  sed 's/^ $//; s/^@@ -22,7 +22,7/@@ -12,7 +12,7/' ../diffs/git >../diffs/mangled
  (cd .. && ! diff -ru -x .git before repo >diffs/trees)
  (cd .. && ! git diff --no-index before/lib repo/lib >diffs/no-index)
  ! diff -u ../before/lib/util.c lib/util.c >../diffs/files || false
  sed 's/^--- a/Index: x\n===\n--- x.orig/; s/^+++ b/+++ x/; /^diff/d; /^index/d' ../diffs/git >../diffs/quilt
  for diff in ../diffs/*; do
    same "$diff $(places "$diff")" "$diff lib/util.c:25 lib/util.c:35"
  done
  rm -rf .git
  same "$(places ../diffs/quilt)" "lib/util.c:25 lib/util.c:35"
}

@test "a quoted path in a diff that renames a file" {
  git mv lib/util.c 'lib/út "il".c'
  change 'lib/út "il".c' 's/return -2/return -3/'
  git diff -M HEAD~1 >../change.diff
  same "$(places ../change.diff)" 'lib/út "il".c:25'
  same "$(places HEAD)" 'lib/út "il".c:25'
}

@test "a program may be built elsewhere, from a copy, or with remapped paths" {
  sed -i 's/return -2/return -3/; s/^ *3, 4,/3, 5,/' lib/util.c && commit change
  mkdir ../objects
  (cd ../objects && gimlet-cc -fsanitize=fuzzer ../repo/harness.c ../repo/lib/util.c -o ../program)
  same "$(cd ../objects && places HEAD --repo ../repo)" "lib/util.c:17 lib/util.c:25"
  build "-ffile-prefix-map=$PWD=."
  same "$(places HEAD)" "lib/util.c:17 lib/util.c:25"
  cp -r . ../copy && (cd ../copy && build)
  same "$(places HEAD)" "lib/util.c:17 lib/util.c:25"
  rm -rf ../copy
  same "$(places HEAD)" "lib/util.c:17 lib/util.c:25"
}

@test "a change in a shared library is found" {
  sed -i 's/return -2/return -3/' lib/util.c && commit change
  gimlet-cc -shared -fPIC lib/util.c -o ../libutil.so
  gimlet-cc -fsanitize=fuzzer harness.c -L.. -lutil "-Wl,-rpath,$BATS_TEST_TMPDIR" -o ../program
  same "$(functions HEAD)" copy_name
  "$PLAIN_CC" -shared -fPIC lib/util.c -o ../libutil.so
  run -2 gimlet patch HEAD -- ../program
  says "libutil.so, but is not instrumented"
}

@test "changed code that is linked in without instrumentation is an error" {
  sed -i 's/return -2/return -3/' lib/util.c && commit change
  "$PLAIN_CC" -O2 -c lib/util.c -o ../util.o
  gimlet-cc -fsanitize=fuzzer harness.c ../util.o -o ../program
  run -2 gimlet patch HEAD -- ../program
  says "lib/util.c changed and is linked into"
  run -2 gimlet fuzz --patch HEAD --runs 1 -o ../out -- ../program
  says "Compile that file with gimlet-cc"
  sed -i 's/3, 4,/3, 5,/' lib/util.c && commit table
  run -2 gimlet patch HEAD -- ../program
  sed -i 's/DEPTH_LIMIT = 9/DEPTH_LIMIT = 8/' lib/limits.h && commit header
  run -2 gimlet patch HEAD -- ../program
  says "lib/util.c includes a changed header and is linked into"
}

@test "a program that was built before the change is pointed out" {
  build
  sed -i '24,26d' lib/util.c && commit change
  run -0 gimlet patch HEAD -- ../program
  says "built from lib/util.c as it was before HEAD"
}

@test "a bad revision or diff is refused with its remedy" {
  change lib/util.c 's/return -2/return -3/'
  run -2 gimlet fuzz --patch nonesuch -o ../out -- ../program
  says "cannot find the commit 'nonesuch'"
  [ ! -e ../out ]
  git diff HEAD~1 | head -n 8 >../short.diff
  run -2 gimlet patch ../short.diff -- ../program
  says "short.diff: line 8: the hunk from line 5 is cut short"
  run -2 gimlet patch harness.c -- ../program
  says "this is not a unified diff"
  git clone --quiet --depth 1 "file://$PWD" ../shallow
  run -2 gimlet patch HEAD --repo ../shallow -- ../program
  says "git fetch --unshallow"
}

@test "a saved patch map aims the fuzzer with no repository" {
  change lib/util.c 's/return -2/return -3/'
  gimlet patch HEAD -o ../map -- ../program
  rm -rf .git
  same "$(functions ../map)" copy_name
  build -O2 -fplugin-arg-gimlet-patch=../map
  gimlet fuzz --runs 3000 --seed 1 -o ../out -- ../program
  same "$(jq -c '.patch | [.blocks, .reached]' ../out/stats.json)" "[1,1]"
  echo >>lib/util.c
  run -0 build -fplugin-arg-gimlet-patch=../map
  says "was made for another version of this file"
  sed -i '1s/1/2/' ../map
  run -1 build -fplugin-arg-gimlet-patch=../map
  says "has format 2"
}

@test "C++ functions are named with their scope, and each instance of a template is marked" {
  sed -i 's/corners = 4/corners = 1/; s/value \* 2/value * 3/; /margin < 0/,+1d' shapes.cc
  commit change
  gimlet-c++ -fsanitize=fuzzer shapes.cc -o ../program
  same "$(functions HEAD)" "shapes::box::area shapes::box::box shapes::twice<int> shapes::twice<long unsigned int>"
  same "$(places HEAD)" "shapes.cc:12 shapes.cc:18 shapes.cc:36"
}
