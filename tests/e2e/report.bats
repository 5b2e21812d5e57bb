#!/usr/bin/env bats
# gimlet report: exact coverage, the frontier, merging, and bad input.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness gates.c -O2
  export GATES=$BATS_FILE_TMPDIR/program
}

# at WORD: the line of gates.c that is marked @WORD.
at() {
  grep -n "@$1 " "$TARGETS/gates.c" | cut -d: -f1
}

# measure HARNESS: reports on the seeds, into report.json and report.info.
measure() {
  gimlet report seeds --json --lcov report.info -- "$GATES" "--$1" >report.json
}

# campaign FOLDER ARGUMENT...: one that only takes in the seeds.
campaign() {
  gimlet fuzz -i seeds -o "$1" --runs 0 -- "${@:2}" 2>/dev/null || [ $? = 1 ]
}

# hits WORD...: how often each marked line ran.
hits() {
  local word
  for word; do
    sed -n "/^SF:.*gates.c/,/^end/s/^DA:$(at "$word"),//p" report.info
  done | paste -sd ' '
}

# blocker WORD FILTER: applies a filter to the best blocker on a marked line.
blocker() {
  jq -r "first(.frontier[] | select(.line == $(at "$1") and (.file | endswith(\"gates.c\")))) | $2" \
    report.json
}

@test "blockers are ranked by the blocks behind them, through calls" {
  seed a 12345678
  measure ranks
  same "$(jq -c '[.frontier[] | select(.function == "ranks") | [.line, .behind]][:3]' report.json)" \
    "[[$(at large_gate),18],[$(at medium_gate),10],[$(at small_gate),2]]"
  same "$(blocker large_gate '[.tries, .inputs, .nearest_input] | join(" ")')" '1 1 seeds/a'
  same "$(jq -c '.uncalled | map([.function, .line, .behind])' report.json)" "[[\"orphan\",$(at orphan),9]]"
}

@test "error handling counts for less, however much lies behind it" {
  seed a a
  measure failures
  same "$(jq -c '[.frontier[] | select(.function == "failures") | [.line, .behind, .error_handling]][:2]' report.json)" \
    "[[$(at plain_gate),10,0],[$(at error_gate),18,18]]"
}

@test "a blocker has the value wanted, the closest seen and the input that came closest" {
  seed far '\001\000\000\000aaaa'
  seed near '\346\003\000\000aaaa.'
  seed riff '\002\000\000\000RIxF..'
  seed slash '\003\000\000\000/\260aa...'
  measure values
  values='[.wanted, .closest, .nearest_input] | join(", ")'
  same "$(blocker number "$values")" '== 1000, 998, seeds/near'
  same "$(blocker bytes "$values")" '"RIFF", "RIxF", seeds/riff'
  same "$(blocker range "$values")" "48 ('0') to 57 ('9'), 47 ('/'), seeds/slash"
  same "$(blocker hinted "$values")" '< -100, -80, seeds/slash'
  same "$(blocker choice "$values")" "122, 120, seeds/riff"
}

@test "inputs, settings and allocations are told apart, from a single input" {
  seed a abcdef
  measure causes
  for pair in byte=input indirect=input option=setting environment=setting allocation=allocation; do
    same "${pair%=*}=$(blocker "${pair%=*}" .depends_on)" "$pair"
  done
}

@test "a counter that wraps to zero does not read as unreached" {
  seed a a
  measure wraps
  same "$(hits loop)" 255
}

@test "a crashing run counts, as far as the crash and no further" {
  seed good a
  seed bad '!'
  run -0 measure crashes
  says '1 of the inputs in seeds failed, such as seeds/bad'
  same "$(hits faulty_call before_fault fault after_fault after_faulty_call)" '1 1 1 0 0'
}

@test "what an earlier call ran still counts when a later one crashes" {
  seed a a
  measure relapses
  [[ $(hits after_store between_stores after_stores) == [12]' 1 0' ]]
}

@test "lines after a call that never returned are unreached" {
  seed a j
  measure jumps
  same "$(hits leaving after_leaving)" '1 0'
  seed b k
  measure jumps
  [ "$(hits after_leaving)" -gt 0 ]
}

@test "calls and jumps through pointers are recorded, and a handler never chosen is a blocker" {
  seed a 1
  measure pointers
  hidden='[.hidden_edges[] | select(.function == "pointers") | [.kind, .to.function, .input]]'
  same "$(jq -c "$hidden" report.json)" '[["call","first_handler","seeds/a"],["jump","pointers","seeds/a"]]'
  same "$(jq '.hidden_edges[] | select(.kind == "jump") | .to.line' report.json)" "$(at odd)"
  same "$(jq -r '.frontier[] | select(.kind == "pointer" and .function == "pointers") |
    "\(.line) \(.description)"' report.json)" "$(at dispatch) never called second_handler"
}

@test "a campaign is reported from any folder, with its findings and the edges that it counted" {
  seed bad '!'
  seed good a
  cp "$GATES" .
  campaign out ./program --crashes
  cd /
  run -0 gimlet report "$BATS_TEST_TMPDIR/out"
  says 'findings/SEGV-fault-'
  gimlet report "$BATS_TEST_TMPDIR/out" --json >"$BATS_TEST_TMPDIR/report.json"
  cd "$BATS_TEST_TMPDIR"
  same "$(jq -c '.findings | map([.kind, .line, .still_fails])' report.json)" "[[\"SEGV\",$(at fault),true]]"
  same "$(jq .edges.covered report.json)" "$(jq .edges.covered out/stats.json)"
}

@test "a program with its own main is replayed in the campaign's folder" {
  cat >main.c <<'C'
#include <stdio.h>
int main(int argc, char **argv)
{
    if (!fopen(argv[1], "r"))
        return 1;
    if (getchar() == 'x')
        puts("x");
}
C
  gimlet-cc main.c -o program
  touch settings
  seed a x
  campaign out ./program settings
  (cd seeds && gimlet report ../out --lcov ../report.info)
  same "$(grep -E '^DA:[57],' report.info | paste -sd ' ')" 'DA:5,0 DA:7,1'
}

@test "campaigns with different arguments are merged and compared" {
  seed a 12345678
  campaign one "$GATES" --ranks
  campaign two "$GATES" --wraps
  gimlet report one two --json --lcov report.info >report.json
  same "$(hits large_gate large)" '1 0'
  [ "$(hits loop)" -gt 0 ]
  jq -e '.edges.covered == (.campaigns | map(.added.edges) | add) and
    .campaigns[1].added == .campaigns[1].alone' report.json
  same "$(jq -r '.campaigns[1].alone_in | map(.function) | join(" ")' report.json)" wraps
  run -0 gimlet report --compare one two
  [[ $output == *'Only in A'*ranks*'Only in B'*wraps* ]]
  run -2 gimlet report --compare one
  says 'takes two folders'
}

@test "what one harness of a library passes is no blocker when it is merged with another" {
  printf 'int seen;\nvoid check(int mode) {\n  if (mode == 1)\n    seen++;\n  if (mode == 2)\n    seen--;\n}\n' >library.c
  for mode in 0 1; do
    echo "void check(int); int LLVMFuzzerTestOneInput(char *data, long size) { check($mode); return 0; }" >"h$mode.c"
    gimlet-cc -fsanitize=fuzzer "h$mode.c" library.c -o "h$mode"
    seed a a
    campaign "out$mode" "./h$mode"
  done
  same "$(gimlet report out0 --json | jq -c '[.frontier[] | [.file, .line]]')" '[["library.c",3],["library.c",5]]'
  same "$(gimlet report out0 out1 --json | jq -c '[.functions.total, (.frontier[] | [.line, .inputs > 1, .closest])]')" \
    '[3,[5,true,"1"]]'
}

@test "a rebuilt program is replayed afresh, and changed or missing source is said" {
  cp "$TARGETS"/{gates.c,choose.h} .
  commit sources
  gimlet-cc -fsanitize=fuzzer gates.c -o program
  seed a 12345678
  campaign out ./program --ranks
  run -0 gimlet report out
  [[ $output != *gimlet:* ]]
  says "gates.c:$(at large_gate) ranks"

  sed -i '1i int added(int x) { return x ? 1 : 2; }' gates.c
  touch -d '1 minute' gates.c
  run -0 gimlet report out
  says 'source has changed since the program was built, so lines may not match: gates.c'

  gimlet-cc -fsanitize=fuzzer gates.c -o program
  rm gates.c
  run -0 gimlet report out
  says 'was rebuilt since out ran'
  says 'source is missing or unreadable: gates.c'
  says "gates.c:$(($(at large_gate) + 1)) ranks"
}

@test "genhtml accepts the tracefile, and counts as the report does" {
  seed a 12345678
  measure ranks
  run -0 genhtml --branch-coverage -o pages report.info
  says "$(jq -r '.lines | "(\(.covered) of \(.total) lines)"' report.json)"
  says "$(jq -r '.functions | "(\(.covered) of \(.total) functions)"' report.json)"
  # lcov 2 notes that it works out where functions end, which lcov 1 could not read.
  run -1 grep -v 'derive function end lines' <(grep WARNING <<<"$output")
}

@test "source and paths stay text on the terminal and in the page" {
  name=$'<b>\e[31m\xff é.c'
  printf 'int LLVMFuzzerTestOneInput(char *data, long size) {\r\n' >"$name"
  printf '  if (size == 99) /* \033[2J </script> */\r\n    return 1;\r\n  return 0;\r\n}\r\n' >>"$name"
  gimlet-cc -fsanitize=fuzzer "$name" -o program
  seed $'a\nb' a
  run -0 gimlet report seeds --html page.html -- ./program
  says '<b>\x1b[31m\xff é.c:2'
  says $'| if (size == 99) /* \\x1b[2J </script> */\n'
  says 'seeds/a\x0ab'
  run -1 grep -c -e '<b>' -e $'\e' -e '</script> \*/' page.html
  gimlet report seeds --json -- ./program | jq -e '.frontier[0].nearest_input == "seeds/a\nb"'
}

@test "what cannot be reported on is refused, with the remedy" {
  run -2 gimlet report nowhere
  says 'there is no folder nowhere'
  mkdir seeds
  run -2 gimlet report seeds -- "$GATES" --ranks
  says 'no input file in seeds'
  seed a a
  run -2 gimlet report seeds
  says 'end the command with -- PROGRAM'
  run -2 gimlet report seeds --html nowhere/page.html -- "$GATES" --ranks
  says 'cannot write nowhere/page.html'
  cp "$GATES" .
  campaign out ./program --ranks
  rm program
  run -2 gimlet report out
  says 'is gone'
  gimlet report out -- "$GATES" --ranks
  echo '{"format": 99}' >out/campaign.json
  run -2 gimlet report out
  says 'Use a newer Gimlet'
}

@test "a stalled campaign names its top blockers" {
  seed a 12345678
  gimlet fuzz -i seeds -o out --time 60 --without comparisons -- "$GATES" --ranks 2>log &
  fuzzer=$!
  eventually grep -q "gates.c:$(at large_gate) ranks, with 18 blocks behind it" log && named=yes
  kill $fuzzer
  wait $fuzzer
  same "${named-}" yes
}

@test "the change that a campaign aimed at is reported, even after HEAD has moved" {
  cp "$TARGETS"/{gates.c,choose.h} .
  commit first
  sed -i '/@large /s/10/11/; /@small_gate /s/q/r/; s/EIGHT_BLOCKS(40)/EIGHT_BLOCKS(41)/' gates.c
  commit second
  gimlet-cc -fsanitize=fuzzer gates.c -o program
  seed a 12345678
  gimlet fuzz -i seeds -o out --runs 0 --patch HEAD -- ./program --ranks
  commit third
  same "$(gimlet report out --json | jq -c '.patch.lines | map([.status, .blocker.line, .input != null])')" \
    "[[\"blocked\",$(at large_gate),false],[\"not-called\",null,false],[\"reached\",null,true]]"
  run -0 gimlet report out
  says "gates.c:$(at large) blocked at gates.c:$(at large_gate) ranks"
  same "$(gimlet report out --json --patch HEAD | jq -c .patch.lines)" '[]'
  run -2 gimlet report out --patch nonesuch
  rm -rf .git
  run -0 gimlet report out
  says "the campaign's change is left out"
}

@test "without the plugin or symbols, a blocker is shown by module, offset and disassembly" {
  needs_zydis
  "$PLAIN_CC" -O1 -s "$TARGETS/plain/three_words.c" -o program
  seed a 0123456789abcdef
  gimlet fuzz -i seeds -o out --runs 0 --trace traps -- ./program
  gimlet report out --json | jq -e '.frontier[0] | .line == 0 and .module == "program" and .offset > 0 and .behind > 0 and
    (.code | test("0x[0-9a-f]+  j"))'
}

@test "a switch is one blocker, with enumerators by name and C++ names shortened" {
  cat >a.cc <<'EOF'
enum class kind : char { text = 't', number = 'n', list = 'l' };
volatile int sink;
template <class A, class B> void choose(kind k)
{
    switch (k) {
    case kind::text: sink = sink ? 1 : 4; break;
    case kind::number: sink = 2; break;
    case kind::list: sink = 3; break;
    }
}
extern "C" int LLVMFuzzerTestOneInput(const char *data, unsigned long size)
{
    auto unused = [] {
        sink = 9;
    };
    if (sink == 77)
        unused();
    choose<unsigned long long, unsigned long long>(kind(size ? data[0] : 0));
    return 0;
}
EOF
  gimlet-c++ -fsanitize=fuzzer a.cc -o program
  seed a a
  run -0 gimlet report seeds --lcov a.info -- ./program
  says 'a.cc:5 choose<...>: '
  says 'never took case text or 2 other ways'
  same "$(grep -c 'a.cc:5 ' <<<"$output")" 1
  # lcov 2 would take the lambda to last until the end of the file, and refuse that it never ran.
  same "$(sed -n 's/^FN:\([0-9]*\),.*/\1/p' a.info | paste -sd ' ')" '3 11'
}

@test "a value that the input sets by way of another function is not called a setting" {
  cat >a.c <<'EOF'
int mode, sink;
__attribute__((noinline)) void set_mode(void) { mode = 5; }
int LLVMFuzzerTestOneInput(const char *data, unsigned long size)
{
    if (size > 1000)
        set_mode();
    if (mode == 5)
        sink++;
    return 0;
}
EOF
  gimlet-cc -fsanitize=fuzzer a.c -o program
  seed a abc
  gimlet report seeds --json -- ./program >report.json
  same "$(jq -r '.frontier[] | select(.line == 7) | .depends_on' report.json)" input
}

@test "a changed line after a crashing call is blocked by that failure" {
  printf '%s\n' 'volatile int *none, sink;' 'void fail(void) { *none = 1; }' \
    'int LLVMFuzzerTestOneInput(const char *data, unsigned long size)' '{' 'fail();' 'sink = 1;' \
    'return 0;' '}' >a.c
  commit old
  sed -i 's/sink = 1/sink = 2/' a.c
  gimlet-cc -fsanitize=fuzzer a.c -o program
  seed a a
  run -0 gimlet report seeds --patch WORKTREE -- ./program
  says 'by the failure of seeds/a'
}

@test "members of an archive that the harness did not link are counted" {
  echo 'int used(int n) { return n; }' >used.c
  echo 'int spare(int n) { return n > 1 ? n : 0; }' >spare.c
  echo 'int used(int); int LLVMFuzzerTestOneInput(const char *d, long n) { return used(0); }' >h.c
  gimlet-cc -c used.c spare.c
  ar rcs libx.a used.o spare.o
  mkdir thin && ar rcsT thin/libx.a used.o spare.o
  seed a a
  for library in libx.a '-L. -lx' thin/libx.a; do
    # shellcheck disable=SC2086 # It may be two words.
    gimlet-cc -fsanitize=fuzzer h.c $library -o program
    same "$(gimlet report seeds --json -- ./program | jq -c '[.functions, [.unlinked[].member]]')" \
      '[{"covered":2,"total":3},["libx.a(spare.o)"]]'
  done
}
