#!/usr/bin/env bats
# A puzzle for each part of aiming, which the same search does not solve unaimed.

load common

setup_file() {
  mkdir "$BATS_FILE_TMPDIR/tree" && cd "$BATS_FILE_TMPDIR/tree" || return
  grep -v 'changed \*/' "$TARGETS/aimed.c" >aimed.c && commit first
  cp "$TARGETS/aimed.c" . && commit second
  gimlet-cc -O1 -fsanitize=fuzzer "-I$TARGETS" aimed.c -o ../program
}

# fuzz PUZZLE [OPTION]...
fuzz() {
  rm -rf out
  gimlet fuzz -o out --patch HEAD --repo "$BATS_FILE_TMPDIR/tree" --seed 1 --runs 300000 \
    --stop-on-crash "${@:2}" -- "$BATS_FILE_TMPDIR/program" "--$1"
}

# Finding the bytes that matter solves this sum too, so that is off on both sides.
@test "a branch distance at a guard leads to the change" {
  run -1 fuzz guard --without influence
  jq -e '.patch.reached == 1 and .patch.blocks == 4' out/stats.json
  run -0 fuzz guard --without influence --aim off
  jq -e '.patch.reached == 0 and .patch.hits == 0' out/stats.json
}

@test "runs through the change are judged apart" {
  seed covered 'steps.' && seed changed '.....!'
  run -1 fuzz apart -i seeds --without comparisons,constants
  same "$(findings)" FPE-step_through
  run -0 fuzz apart -i seeds --without comparisons,constants --aim off
}

@test "a mutation that comes nearer is transplanted into the other seeds" {
  seed short 'abcdefghij' && seed long '%03000d' 0
  run -1 fuzz two_parts -i seeds --seed 2 --runs 5000 --without constants,trimming,minimizing
  run -0 fuzz two_parts -i seeds --seed 2 --runs 5000 --without constants,trimming,minimizing --aim off
}

# 32 and 100 rounds share a bucket, but not when doubled, nor when times eight wraps them.
@test "the published weights change which inputs are kept, and not the count of hits" {
  for loop in c u; do seed ${loop}32 "$loop%031d" 0 && seed ${loop}100 "$loop%099d" 0; done
  for case in 'off:c32 u32' 'marking:c100 c32 u32' 'marking-8:c100 c32 u32' 'reverse-marking:c32 u100 u32'; do
    run -0 fuzz rounds -i seeds --runs 0 --aim "${case%:*}"
    kept=$(for input in out/corpus/*; do echo "$(head -c 1 "$input")$(wc -c <"$input")"; done | grep '^[cu]' | sort | xargs)
    same "${case%:*}:$kept $(jq .patch.hits out/stats.json)" "$case 132"
  done
}

@test "the log of hits has a header and rising totals" {
  run -0 fuzz rounds --runs 1000000000 --time 1 --patch-log hits.tsv
  same "$(head -n 1 hits.tsv | cut -f 1,5)" $'seconds\tpatch_hits'
  tail -n +2 hits.tsv | cut -f 5 | sort --check --numeric-sort
  [ "$(tail -n 1 hits.tsv | cut -f 5)" -gt 0 ]
}
