#!/usr/bin/env bats
# A campaign survives its target, its machine and its user.

load common
load unruly

# fuzz HARNESS [OPTION]...
fuzz() {
  gimlet fuzz -o out --seed 1 --runs 3000 "${@:2}" -- "$PROGRAM" "--$1"
}

# start HARNESS [OPTION]...: fuzzes in the background, and waits for a first input.
start() {
  env --default-signal gimlet fuzz -o out "${@:2}" -- "$PROGRAM" "--$1" 2>log 3>&- &
  FUZZER=$!
  eventually compgen -G 'out/corpus/*'
}

no_target_lives() {
  ! pgrep --runstates R,S,D,T -f "^$PROGRAM" >/dev/null
}

@test "after kill -9 every file is whole, no target lives on, and the campaign resumes" {
  for delay in 0 0.02 0.05 0.1 0.3; do
    start two_bugs
    sleep $delay
    kill -9 "$FUZZER"
    wait "$FUZZER" || true
    eventually no_target_lives
    jq -e .execs out/stats.json
    for finding in out/findings/*/; do
      [ -d "$finding" ] || continue
      grep 'To reproduce' "$finding/report.txt"
      [ -f "$finding/input" ]
    done
  done
  before=$(jq .execs out/stats.json)
  run -1 fuzz two_bugs
  [ "$(jq .execs out/stats.json)" -ge $((before + 3000)) ]
}

@test "kill -9 also ends a hanging target, and children that left its session" {
  seed a a && seed bang '!!'
  for name in deaf_hang leave_children; do
    rm -rf out
    start $name -i seeds --timeout 100000
    kill -9 "$FUZZER"
    eventually no_target_lives
  done
}

@test "SIGINT and SIGTERM end the campaign with a summary" {
  for signal in INT TERM; do
    rm -rf out
    start harmless
    kill -s $signal "$FUZZER"
    wait "$FUZZER"
    grep 'done: .* runs' log
    no_target_lives
  done
}

# descendants PID
descendants() {
  local child
  for child in $(pgrep -P "$1"); do echo "$child" && descendants "$child"; done
}

# signal_targets SIGNAL: as a scheduler does, to every process below the fuzzer.
signal_targets() {
  descendants "$FUZZER" | xargs -r kill -s "$1" 2>/dev/null || true
}

@test "a signal that reaches the target from outside is no finding, but its own is" {
  for signal in TERM KILL INT HUP; do
    rm -rf out
    start harmless
    signal_targets $signal
    sleep 0.2
    signal_targets $signal
    kill "$FUZZER"
    wait "$FUZZER"
    same "$(findings)" ''
  done
  run -1 fuzz terminate --stop-on-crash
  same "$(findings)" TERM
}

@test "a write that fails is exit 2, names the cause and loses nothing" {
  run -0 fuzz harmless
  cp -r out before
  # shellcheck disable=SC2016 # The inner shell expands it.
  run -2 bash -c 'ulimit -f 0 && "$@" 2>&1' - gimlet fuzz -o out --runs 3000 -- "$PROGRAM" --harmless
  says 'File too large'
  diff -r before out
}

@test "a full disk is exit 2, names the cause and loses nothing" {
  "$PLAIN_CC" -shared -fPIC "$TARGETS/full_disk.c" -o full_disk.so
  for writes in 0 3 9; do
    rm -rf out
    run -0 fuzz harmless --runs 20
    kept=$(ls out/corpus)
    WRITES_LEFT=$writes LD_PRELOAD=$PWD/full_disk.so run -2 fuzz harmless --runs 100000
    says 'No space left on device'
    for name in $kept; do [ -e "out/corpus/$name" ]; done
    jq -e '.execs >= 20' out/stats.json
    same "$(ls -A out/.staging)" ''
    run -0 fuzz harmless
  done
}

@test "a target that floods its output fills neither the disk nor the terminal" {
  run -1 fuzz flood --stop-on-crash
  [ "${#output}" -lt 2000 ]
  [ "$(du -sk out | cut -f 1)" -lt 1000 ]
  run -1 grep $'\033' out/findings/*/report.txt
}

@test "a target that closes every descriptor is still fuzzed" {
  run -1 fuzz close_all --stop-on-crash
  same "$(findings)" SEGV-null_now
}

@test "children that a target leaves behind end with the campaign" {
  run -0 fuzz leave_children --runs 300
  no_target_lives
}

@test "a target that scribbles on shared memory cannot stop the campaign or hide a bug" {
  for byte in 00 01 7f ff; do seed $byte "?\x$byte"; done
  run -1 fuzz scribble -i seeds --runs 500 --timeout 100
  says 'overwrote memory'
  [[ $(findings) == *SEGV-null_now* ]]
  jq -e '.execs < 2000 and .edges.covered <= .edges.total' out/stats.json
}

@test "crashes leave no core files" {
  ulimit -c "$(ulimit -H -c)"
  run -1 fuzz null
  same "$(find . -name 'core*')" ''
}

@test "seed folders may hold subfolders, and hidden, empty, oversized and special files" {
  mkdir -p 'seeds/deep/ër folder' seeds/.state
  printf 'needle' >'seeds/deep/ër folder/id:000001,orig:x'
  printf '%020000d' 0 >seeds/huge
  : >seeds/empty
  : >seeds/.hidden
  mkfifo seeds/pipe
  ln -s . seeds/loop
  ln -s nowhere seeds/dangling
  run -1 fuzz needle -i seeds --runs 0 --max-len 100
  says 'longer than 100 bytes'
  same "$(findings)" abort-needle
}

@test "an input dropped into a running campaign's corpus or seed folder is picked up" {
  seed a a
  for folder in out/corpus seeds; do
    rm -rf out
    start needle -i seeds --stop-on-crash --without comparisons,constants
    printf needle >"$folder/dropped"
    eventually compgen -G 'out/findings/abort-needle*'
    wait "$FUZZER" || true
  done
}

@test "a program that is missing, not instrumented or cannot start is exit 2, and nothing is made" {
  run -2 gimlet fuzz -o out -- ./absent
  says absent
  "$PLAIN_CC" "$TARGETS/plain_main.c" -o plain
  run -2 gimlet fuzz -o out --trace plugin -- ./plain
  says gimlet-cc
  run -2 gimlet fuzz -o out -- "$PROGRAM"
  says 'exited with status 3'
  says 'name a harness'
  [ ! -e out ]
}

@test "bad options are exit 2, and name what is wrong" {
  run -2 fuzz harmless --tiem 3
  says "--tiem"
  run -2 fuzz harmless --time soon
  says soon
  run -2 fuzz harmless --max-len 99999999
  says 16777216
  run -2 fuzz harmless -i absent
  says absent
  printf '# words\nbad\n' >words
  run -2 fuzz harmless --dict words
  says 'words:2:'
  commit first
  run -2 fuzz harmless --patch no-such-revision
  says no-such-revision
  [ ! -e out ]
}

@test "a folder that cannot be written, or that holds something else, is left alone" {
  echo precious >out
  run -2 fuzz harmless
  says -o
  same "$(cat out)" precious
  rm out && mkdir out && echo '{"format": 99}' >out/stats.json
  run -2 fuzz harmless
  says 99
  same "$(ls out) $(cat out/stats.json)" 'stats.json {"format": 99}'
}

@test "a terminal gets a live panel, and a pipe plain lines" {
  TERM=xterm run -0 script -qec "gimlet fuzz -o out --time 0.3 -- '$PROGRAM' --harmless" /dev/null
  says '  edges     '
  run -0 gimlet fuzz -o out --time 0.3 -- "$PROGRAM" --harmless
  [[ $output != *$'\033'* ]]
}
