#!/usr/bin/env bats
# The include graph is the one that docs/architecture.md shows.

load common

# Reads the page's table and then lines of "FILE:#include "HEADER"", and prints those that it forbids.
forbidden() {
  awk '
    function part_of(path,   prefix, best) {
      for (prefix in part)
        if (index(path, prefix) == 1 && length(prefix) > length(best)) best = prefix
      return part[best]
    }
    function leads(from, to,   i, count, next_parts) {
      count = split(uses[from], next_parts, " ")
      for (i = 1; i <= count; i++)
        if (next_parts[i] == to || leads(next_parts[i], to)) return 1
      return 0
    }
    FNR == NR {
      if (split($0, cell, "|") != 5 || cell[2] !~ /^ `[a-z-]*\//) next
      gsub(/[` ]/, "", cell[2]); gsub(/`, `/, " ", cell[4]); gsub(/`/, "", cell[4])
      uses[cell[2]] = cell[4]
      count = split(cell[2], names, /[{,}]/)
      if (count == 1) part[cell[2]] = cell[2]
      for (i = 2; i < count; i++) part[names[1] names[i]] = cell[2]
      next
    }
    {
      split($0, field, /[:"]/); from = part_of(field[1]); to = part_of(field[3])
      if (from == "" || (from != "cli/" && from != to && !leads(from, to))) print
    }' "$ROOT/docs/architecture.md" -
}

@test "each part includes only from those that the architecture page allows" {
  cd "$ROOT"
  grep -rE --include='*.[ch]' --include='*.cc' '^#include "[a-z-]+/' . | cut -c3- |
    grep -vE '^(tests|bench|examples|build)/' >"$BATS_TEST_TMPDIR/includes"
  [ "$(wc -l <"$BATS_TEST_TMPDIR/includes")" -gt 500 ]
  same "$(forbidden <"$BATS_TEST_TMPDIR/includes")" ''
}

@test "an include against the grain is noticed, between subfolders too" {
  line='fuzzer/exec/executor.c:#include "fuzzer/stages/stage.h"'
  same "$(forbidden <<<"$line")" "$line"
}

@test "only the executor's own files see its shared memory" {
  cd "$ROOT"
  same "$(grep -rl --include='*.[ch]' 'fuzzer/exec/private.h' . | grep -v '^./fuzzer/exec/')" ''
}

@test "the page's examples of a stage, a feedback and an oracle compile as they stand" {
  awk '/^```/ { file = $0 == "```c" ? ++count ".c" : ""; next } file { print >file }' "$ROOT/docs/architecture.md"
  same "$(echo ./*.c)" './1.c ./2.c ./3.c'
  "$PLAIN_CC" -std=gnu11 -D_GNU_SOURCE -Wall -Werror -fsyntax-only "-I$ROOT" ./*.c
}
