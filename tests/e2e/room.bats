#!/usr/bin/env bats
# Puzzles for nearness to a fault: a removed check leaves no comparison to get closer to.

load common

setup_file() {
  mkdir "$BATS_FILE_TMPDIR/tree" && cd "$BATS_FILE_TMPDIR/tree" || return
  cp "$TARGETS/unchecked.c" . && commit first
  sed -i '/check \*\//d' unchecked.c && commit second
  gimlet-cc -O1 -fsanitize=address,fuzzer "-I$TARGETS" unchecked.c -o ../program
}

# fuzz PUZZLE SWITCHES_OFF
fuzz() {
  rm -rf out
  gimlet fuzz -i seeds -o out --patch HEAD --repo "$BATS_FILE_TMPDIR/tree" --seed 1 --runs "$RUNS" \
    --stop-on-crash "${LIMIT---max-len=64}" --without "constants,minimizing,$2" -- "$BATS_FILE_TMPDIR/program" "--$1"
}

@test "the room that an access leaves leads to the end of a block and of an array" {
  RUNS=60000
  seed start '%048d' 0
  for puzzle in heap:heap array:global; do
    run -1 fuzz "${puzzle%:*}" comparisons
    same "$(findings)" "${puzzle#*:}-buffer-overflow-${puzzle%:*}"
    run -0 fuzz "${puzzle%:*}" comparisons,room
  done
}

@test "the length that would overflow a copy is written into the input" {
  RUNS=3000
  seed start '\x10\x01\0\0'
  run -1 fuzz copy room
  says global-buffer-overflow
  run -0 fuzz copy room,comparisons
}

@test "an input grows though only a library function sees its length" {
  RUNS=10000 LIMIT=--ignore-leaks
  seed start abcd
  run -1 fuzz whole comparisons
  says global-buffer-overflow
  run -0 fuzz whole comparisons,growth
}

@test "the smallest size to allocate is written into the input" {
  RUNS=300
  seed start 'abcdefghijklmnopqrstuvwx\x11\x22\x03\0CDEFGHIJKLMNOPQRSTUV'
  run -1 fuzz allocation havoc
  says heap-buffer-overflow
  run -0 fuzz allocation havoc,comparisons
}

@test "an input that reaches the last element has each of its bytes nudged" {
  RUNS=3000
  seed inside '%064d' 0
  seed brink 'xxxxxxxx%032dy%023d' 0 0
  run -1 fuzz brink comparisons
  says global-buffer-overflow
  run -0 fuzz brink comparisons,nudging
}

@test "a bound that is wrong by one is met, though the program xors the index" {
  RUNS=4000
  seed start '\xe0\x96\x3c\x5a'
  run -1 fuzz masked_index room,branch-distances
  says global-buffer-overflow
  run -0 fuzz masked_index room,branch-distances,influence
}

@test "the depth of the stack leads to its end" {
  RUNS=60000
  seed start '%048d' 0
  run -1 fuzz frame comparisons
  says stack-overflow
  run -0 fuzz frame comparisons,stack-depth
}

@test "a large harmless change does not dilute the aim at its riskiest part" {
  mkdir tree
  sed 's|1 /\* 0 before|0 /*|' "$TARGETS/diluted.c" >tree/diluted.c && (cd tree && commit first)
  cp "$TARGETS/diluted.c" tree && (cd tree && commit second)
  gimlet-cc -O1 -fsanitize=address,fuzzer tree/diluted.c -o program
  seed start '%048d' 0
  options=(-i seeds --patch HEAD --repo tree --seed 1 --runs 60000 --max-len 64 --stop-on-crash)
  run -1 gimlet fuzz -o on "${options[@]}" --without constants,minimizing,comparisons -- ./program
  says global-buffer-overflow
  run -0 gimlet fuzz -o off "${options[@]}" --without constants,minimizing,comparisons,risk -- ./program
}

@test "a definition that uses another becomes a chain that overflows the stack" {
  RUNS=10000 LIMIT=--ignore-leaks
  seed names '\nstart=middle\nmiddle=end\nend=\n# start\n'
  run -1 fuzz aliases comparisons
  says stack-overflow
  run -0 fuzz aliases comparisons,groups
}

@test "an aimed search repeats exactly through its crashes, and keeps to --runs" {
  seed start '%048d' 0
  seed brink 'xxxxxxxx%032dy%023d' 0 0
  for folder in first second; do
    run -1 gimlet fuzz -i seeds -o $folder --patch HEAD --repo "$BATS_FILE_TMPDIR/tree" --seed 3 --runs 4000 \
      --max-len 64 -- "$BATS_FILE_TMPDIR/program" --brink
    (cd $folder && find corpus findings -type f && jq -c '[.execs, .failed_runs]' stats.json) | sort >$folder.list
  done
  diff first.list second.list
  [ "$(jq .execs first/stats.json)" -le 4001 ]
}
