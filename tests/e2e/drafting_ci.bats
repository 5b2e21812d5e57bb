#!/usr/bin/env bats
# gimlet ci drafts a harness for changed code that none calls.
# shellcheck disable=SC2016 # The Makefile's variables are for Make.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  unset "${!GITHUB_@}" "${!CI_@}" CHANGE_TARGET GIT_PREVIOUS_SUCCESSFUL_COMMIT CFLAGS CXXFLAGS
  mkdir -p include tests
  cp "$TARGETS"/drafting/notes.h include
  cp "$TARGETS"/drafting/notes.c .
  echo 'class Book {};' >include/book.h
  printf 'name=value\nother=2\n' >tests/one.notes
  printf 'CPPFLAGS = -Iinclude\nlibnotes.a: $(patsubst %%.c,%%.o,$(wildcard *.c))\n\tar rcs $@ $^\n' >Makefile
}

ci() {
  gimlet ci --seed 1 --runs 400 --base-time 0.5 --sanitize address --check none "$@"
}

own_harness() {
  mkdir fuzz
  cat >fuzz/parse.c <<'END'
#include "notes.h"
int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    notes *book = notes_new();
    notes_parse(book, data, size, 0);
    notes_free(book);
    return 0;
}
END
}

break_checksum() {
  commit base
  sed -i 's/size_t i = 1; i < book->size/size_t i = 1; i <= book->size/' notes.c
  commit 'read past the end'
}

@test "a library without a harness gets a draft, whose findings fail the run only on request" {
  break_checksum
  run -0 ci
  says 'new: heap-buffer-overflow in notes_checksum at notes.c:69 (through a drafted harness)'
  says 'Unconfirmed: 1 new finding'
  grep -q notes_checksum .gimlet/drafts/draft.c
  same "$(jq -c '[.findings[] | .draft, .fails]' .gimlet/ci.json)" '[true,false]'
  run -1 ci --fail-on draft
  says 'is used again'
  sed -i 's/pairs++/pairs += 2/' notes.c
  run -0 ci
  says 'so one is drafted'
  run -2 ci --no-draft
  says 'there is nothing to fuzz'
}

@test "a draft does not hide what the project's own harness misses, linked or not" {
  own_harness
  echo 'int notes_is_key(const char *text);' >>include/notes.h
  echo "int notes_is_key(const char *text) { return *text == 'a' || *text == 'n'; }" >key.c
  commit base
  sed -i 's/sum ^= (int)i/sum += (int)i/' notes.c
  sed -i "s/'a'/'b'/" key.c
  commit harmless
  run -3 ci --require-reach
  says 'nothing leads from the harness to notes_checksum; the drafted harness ran it'
  same "$(jq -c '[.tested, (.lines[] | .status, .reached_by_draft)]' .gimlet/ci.json)" \
    '[false,"not-compiled",true,"not-called",true]'
}

@test "where no draft is possible the run goes on, and where none is needed none is made" {
  own_harness
  echo 'int hidden(int x) { return x + 1; }' >>notes.c
  commit base
  sed -i 's/x + 1/x + 2/' notes.c
  run -0 ci
  says 'going on without a draft: no public function leads to the changed code'
  says 'Not tested'
  commit hidden
  sed -i 's/pairs++/pairs += 2/' notes.c
  run -0 ci
  [[ $output != *draft* ]]
}

@test "without a harness, a change that no draft can call is not tested, and is no error" {
  echo 'void notes_set_allocator(void *(*allocate)(size_t));' >>include/notes.h
  printf '%s\n' 'void *(*notes_allocate)(size_t);' \
    'void notes_set_allocator(void *(*allocate)(size_t)) { notes_allocate = allocate; }' >>notes.c
  commit base
  sed -i 's/notes_allocate = allocate/& ? allocate : malloc/' notes.c
  run -0 ci
  says 'Not tested'
}
