#!/usr/bin/env bats
# Programs with a main() of their own: reusing a process, forking late, and the scratch folder.

load common

setup() {
  mkdir "$BATS_TEST_TMPDIR/tree" && cd "$BATS_TEST_TMPDIR/tree" || return
  export TALLY=$BATS_TEST_TMPDIR/tally
  echo m >marker
}

# tool FILE [FLAG]...: builds tests/targets/programs/FILE into ./program.
tool() {
  local compiler=gimlet-cc
  [[ $1 != *.cc ]] || compiler=gimlet-c++
  "$compiler" -O1 -w "$TARGETS/programs/$1" -o program -lm -pthread "${@:2}"
}

# fuzz ARGUMENT...
fuzz() {
  gimlet fuzz -o ../out --seed 1 --timeout 10000 "$@"
}

processes() {
  sort -u "$TALLY" | wc -l
}

# stays_reused ARGUMENT...: 600 runs find nothing, and few of them get a process of their own.
stays_reused() {
  run -0 fuzz --runs 600 -- ./program "$@"
  [[ $output != *'new process'* ]]
  [ "$(wc -l <"$TALLY")" -ge 600 ]
  [ "$(processes)" -lt 100 ]
}

@test "one process runs many inputs, and none sees what another left" {
  tool stateful.c
  stays_reused -v @@
}

@test "so it does under ASan and UBSan, with the input on standard input" {
  tool stateful.c -fsanitize=address,undefined
  stays_reused -v
}

@test "so it does when built with plain gcc and pkg-config, statically too" {
  local flags libraries
  read -ra flags < <(pkg-config --cflags gimlet)
  read -ra libraries < <(pkg-config --libs gimlet)
  "$PLAIN_CC" -O1 -w "${flags[@]}" -c "$TARGETS/programs/stateful.c"
  for linking in -pie -static; do
    rm -rf "$TALLY" ../out
    "$PLAIN_CC" "$linking" stateful.o "${libraries[@]}" -lm -o program
    stays_reused -v @@
  done
}

@test "a write is undone even if the run's own mappings take most of its page faults" {
  tool passing.c
  stays_reused @@
  rm -r ../out "$TALLY"
  tool passing.c -fsanitize=address
  stays_reused @@
}

@test "a run whose globals hold all its blocks is spared LeakSanitizer, but one that loses a block is not" {
  tool passing.c -fsanitize=address
  seed 1 'aaaa'
  seed 2 'aabb'
  seed 3 ''
  fuzz -i seeds --runs 1 --ignore-leaks -- ./program @@ leak
  mv "$TALLY" unchecked
  rm -r ../out
  fuzz -i seeds --runs 1 -- ./program @@ leak
  # The first run is always checked, for what the start-up may have lost.
  same "$(wc -l <"$TALLY")" "$(($(wc -l <unchecked) + 1))"
  seed 4 'Laaaa'
  run -1 fuzz -i seeds --runs 1 -- ./program @@ leak
  same "$(findings ../out)" memory-leak-main
}

@test "reuse changes nothing that the search finds" {
  tool stateful.c
  fuzz --runs 300 -- ./program -v @@
  mv ../out ../reused
  rm "$TALLY"
  fuzz --runs 300 --without reuse,late-fork -- ./program -v @@
  [ "$(processes)" -ge 300 ]
  diff -r ../reused/corpus ../out/corpus
}

@test "a bug is found in a reused process, and shown in a new one" {
  tool stateful.c -fsanitize=address
  seed start 'abcdefgh'
  WITH_BUG=1 run -1 fuzz -i seeds --time 100 --stop-on-crash --ignore-leaks -- ./program -v @@
  same "$(findings ../out)" SEGV-main
  same "$(jq .reproduced ../out/findings/*/finding.json)" true
}

@test "C++ statics are destroyed in each run, and are whole again in the next" {
  tool statics.cc -fsanitize=address
  run -0 fuzz --runs 600 -- ./program
  [ "$(processes)" -lt 100 ]
  seed start 'oak!'
  WITH_BUG=1 run -1 fuzz -i seeds --runs 10 -- ./program
  says '~last_words'
}

@test "what cannot be undone ends reuse with a reason, and the bug is still found" {
  tool unfit.c
  for way in 'thread:it starts threads' 'child:other processes' 'limit:its own limits' \
    'protect:the protection of memory' 'group:system call 109'; do
    rm -rf ../out
    WITH_BUG=1 run -1 fuzz --runs 150 -- ./program "${way%:*}" @@
    says 'gets a new process for each input'
    says "${way#*:}"
    same "$(findings ../out)" SEGV-main
  done
}

@test "a crash that only reuse causes is no finding" {
  tool unfit.c
  run -0 fuzz --runs 100 -- ./program crash @@
  says 'it crashes in a reused process on inputs that pass in a new one'
}

@test "the user's editor and pager are never started" {
  tool unfit.c
  EDITOR=false VISUAL=false PAGER=false run -0 fuzz --runs 3 -- ./program edit @@
  grep -q run "$TALLY"
}

@test "a lock does not outlive its run, and blocking all signals for a while does not end reuse" {
  tool unfit.c
  run -0 fuzz --runs 100 -- ./program lock @@
  [[ $output != *'new process'* ]]
  run -0 fuzz --runs 100 --without reuse -- ./program lock @@
}

@test "in a reused process, what comes before the first read of the input runs once" {
  tool unfit.c -fsanitize=address
  run -0 fuzz --runs 400 --without comparisons -- ./program nothing @@
  [[ $output != *'new process'* ]]
  [ "$(grep -c run "$TALLY")" -ge 400 ]
  [ "$(grep -c start "$TALLY")" -lt 100 ]
}

@test "without reuse, what comes before the first read of the input runs once" {
  tool unfit.c
  fuzz --runs 200 --without reuse,comparisons -- ./program thread @@
  [ "$(grep -c run "$TALLY")" -ge 200 ]
  [ "$(grep -c start "$TALLY")" -lt 50 ]
  mv ../out ../late
  rm "$TALLY"
  fuzz --runs 200 --without reuse,late-fork,comparisons -- ./program thread @@
  [ "$(grep -c start "$TALLY")" -ge 200 ]
  same "$(jq .edges ../late/stats.json)" "$(jq .edges ../out/stats.json)"
}

@test "files that a program writes, removes or renames are not the user's" {
  mkdir -p data/deep
  echo d >data/deep/file
  echo u >../above
  echo l >log
  tool litter.c
  find .. -mindepth 1 | sort >"$BATS_FILE_TMPDIR/before"
  TMPDIR=$PWD PRECIOUS=$PWD/log run -0 fuzz --runs 200 -- ./program @@ @@.out
  rm -r ../out
  same "$(find .. -mindepth 1 | sort)" "$(cat "$BATS_FILE_TMPDIR/before")"
  same "$(cat log)" l
}

@test "a file that is open before the first read is put back, however a run has changed it" {
  echo table >table
  tool updating.c
  for way in write keep-time map rename many; do
    rm -rf ../out
    run -0 fuzz --runs 100 -- ./program $way @@
    [ ! -e "$TALLY" ]
  done
}

@test "a folder that a run locks is open for the next, and is removed at the end" {
  local as_user=()
  # Root is not held up by modes, unless it gives up that right.
  [ "$(id -u)" != 0 ] || as_user=(setpriv '--bounding-set=-dac_override,-dac_read_search')
  "${as_user[@]}" true || skip 'root cannot give up its rights here'
  mkdir data && echo d >data/file
  tool modes.c
  run -0 "${as_user[@]}" gimlet fuzz -o ../out --runs 50 -- ./program
  [ "$(wc -l <"$TALLY")" -ge 50 ]
  while read -r scratch; do
    [ ! -e "$scratch" ]
  done < <(sort -u "$TALLY")
}

@test "the input's name can have a suffix, which a finding's command keeps" {
  tool options.c
  seed start 'png!'
  run -0 fuzz -i seeds --runs 1 -- ./program @@
  for way in '-- ./program @@.png' '--suffix .png -- ./program @@' '--suffix=.png -- ./program @@.png'; do
    rm -r ../out
    # shellcheck disable=SC2086 # It holds several words.
    run -1 fuzz -i seeds --runs 1 $way
    run -1 sh -c "$(grep 'gimlet replay' ../out/findings/*/report.txt)"
  done
  run -2 fuzz --suffix .gif -- ./program @@.png
  says '--suffix .gif disagrees with @@.png'
  run -2 fuzz --suffix /../x -- ./program @@
  says "cannot end in '/../x'"
}

@test "a harness's exit handlers remove what its start-up made" {
  mkdir made
  gimlet-cc -fsanitize=fuzzer "$TARGETS/programs/tidy.c" -o program
  fuzz --runs 100 -- ./program
  same "$(ls made)" ''
}

@test "a harness that cannot run twice at once is told so" {
  mkdir made
  gimlet-cc -fsanitize=fuzzer "$TARGETS/programs/tidy.c" -o program
  LOCKS=1 run -2 fuzz --runs 100 -- ./program
  says 'several copies can run at once'
}

@test "a bug behind two options and a number is found, with just the arguments that it needs" {
  tool options.c
  seed start 'GIF'
  mkdir seeds/.extras
  echo '{"format": 1, "arguments": ["-v", "--colors", "77"]}' >seeds/.extras/start.json
  run -1 fuzz -i seeds --runs 100000 --stop-on-crash --option=-v --option=-q --option=--dither \
    --option='--colors %d' -- ./program @@
  same "$(jq -c '.arguments | sort' ../out/findings/*/.extras/input.json)" '["--colors","--dither","31337"]'
  grep -q '^    .*--colors 31337' ../out/findings/*/report.txt
  run -1 gimlet replay ../out/findings/*/input -- ./program @@
  [ ! -e "$TALLY" ]
}

@test "minimising keeps the words of an option together, and parts those of two options" {
  tool options.c
  seed start 'GIF'
  mkdir seeds/.extras
  echo '{"format": 1, "arguments": ["-q", "--dither", "-c", "31337", "-v", "seeds/start"]}' \
    >seeds/.extras/start.json
  run -1 fuzz -i seeds --runs 1 --option='-q --dither' --option='-c %d' --option=-v \
    --option=seeds/start -- ./program @@
  same "$(jq -c .arguments ../out/findings/*/.extras/input.json)" '["-q","--dither","-c","31337"]'
}

@test "a finding replays with an argument that is not UTF-8" {
  tool options.c
  run -1 fuzz --runs 100 --option=$'--label=caf\xe9' -- ./program @@
  run -1 gimlet replay ../out/findings/*/input -- ./program @@
  for damaged in 2d76 2d760 2x00; do
    echo "{\"format\": 1, \"argument_bytes\": \"$damaged\"}" | tee ../out/findings/*/.extras/input.json
    run -2 gimlet replay ../out/findings/*/input -- ./program @@
    says 'is damaged'
  done
}

@test "a seed's own arguments are used only as far as --option allows" {
  tool options.c
  seed start 'GIF'
  mkdir seeds/.extras
  echo '{"format": 1, "arguments": ["--dither", "--erase", "-c", "31337"]}' >seeds/.extras/start.json
  run -0 fuzz -i seeds --runs 1 -- ./program @@
  says 'has arguments that no --option allows'
  run -1 fuzz -i seeds --runs 10 --option=--dither --option="-c '%d'" -- ./program @@
  [ ! -e "$TALLY" ]
}

@test "a saved finding is not checked again with an option that is no longer allowed" {
  tool options.c
  seed start 'GIF'
  run -1 fuzz -i seeds --runs 10000 --stop-on-crash --option='--erase --dither -c 31337' -- ./program @@
  rm "$TALLY"
  run -0 fuzz --runs 10 -- ./program @@
  says '/input has arguments that no --option allows'
  [ ! -e "$TALLY" ]
}

@test "head and base are not compared under a seed's argument that no --option allows" {
  cp "$TARGETS/programs/options.c" .
  seed start 'GIF'
  mkdir seeds/.extras
  echo '{"format": 1, "arguments": ["--erase"]}' >seeds/.extras/start.json
  cp -r . ../old
  sed -i 's/sizeof data, input/7, input/' options.c
  # shellcheck disable=SC2016 # The build's shell expands it.
  run -0 gimlet ci --base-dir ../old --build '$CC options.c -o tool' -i seeds \
    --runs 200 -- ./tool @@
  [ ! -e "$TALLY" ]
}

@test "an option that is empty or leaves a quote open is refused" {
  tool options.c
  run -2 fuzz --option=' ' -- ./program @@
  says '--option is empty'
  run -2 fuzz --option="-c 'x" -- ./program @@
  says 'leaves a quote open'
}

@test "a blocker names the option that would open it, wherever the table and the setting lie" {
  for storage in 'static const' ''; do
    rm -rf ../out
    tool settings.c -DSTORAGE="$storage"
    fuzz --runs 5 -- ./program @@
    run -0 gimlet report ../out --json
    same "$(jq -r '[.frontier[] | select(.code | test("^if \\([a-z_.]*[ )]")) | "\(.code) \(.option)"]
      | sort[]' <<<"$output")" 'if (argc > 9) null
if (is_fancy) --fancy
if (is_old) -old or --ancient
if (is_strict) -s
if (settings.width > 80) --width %d
if (title) --title VALUE'
  done
  run -0 gimlet report ../out
  says 'may need the option -'
}

@test "gimlet init lists a program's options, commented out" {
  cp "$TARGETS/programs/settings.c" .
  commit base
  # shellcheck disable=SC2016 # The build's shell expands it.
  gimlet init --sanitize none --build '$CC settings.c -o tool' --program 'tool @@'
  same "$(sed -n 's/^ *# option = //p' .gimlet.conf | LC_ALL=C sort | paste -sd ,)" \
    '--ancient,--fancy,--title VALUE,--width %d,-old,-q,-s'
  run -1 git config -f .gimlet.conf gimlet.option
}
