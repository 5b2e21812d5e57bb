#!/usr/bin/env bats
# What traps and Intel PT say of a run, against single-stepping it.

load common

WALK='aabbcdzzyxeabcdabab cfgh0a~'

setup() {
  [ -x "$GIMLET_HOME/tests/against-steps" ] || skip 'built without Zydis or libipt'
  cd "$BATS_TEST_TMPDIR" || return
  PATH=$GIMLET_HOME/tests:$PATH
}

maze() {
  "$PLAIN_CC" -s "$TARGETS/plain/maze.c" -o program "$@"
}

# From here on, Gimlet finds a tracer whose machine has Intel PT: see tests/tracing/fake_processor.c.
fake_pt() {
  mkdir -p home/bin home/lib/gimlet
  cp "$GIMLET_HOME"/{bin/gimlet,tests/against-steps} home/bin/
  cp "$GIMLET_HOME/tests/fake-pt-tracer" home/lib/gimlet/gimlet-tracer
  PATH=$PWD/home/bin:$PATH
}

has_pt() {
  "$GIMLET_HOME/lib/gimlet/gimlet-tracer" test-pt
}

# agrees WHAT INPUT: each of the three kinds of run shows what stepping does, and that is plenty.
agrees() {
  printf '%s' "$2" >input
  run -0 against-steps "$1" input ./program @@
  same "$(grep -cE ' ([4-9].|...) stepped, 0 missed, 0 invented, 0 incomplete' <<<"$output")" 3
}

@test "trap edges equal stepped edges" {
  for flags in -O0 '-O1 -no-pie -fno-pie' -O2 '-Os -fcf-protection' '-O3 -funroll-loops'; do
    # shellcheck disable=SC2086 # Some are several flags.
    maze $flags
    agrees traps "$WALK"
  done
}

@test "trap edges equal stepped edges up to a crash" {
  maze -O2
  agrees traps 'abcbf!aa'
}

@test "both decoders give the stepped path, with signals, overflow, deferred TIPs and damage" {
  maze -O2
  for input in "$WALK" 'abcbf!aa'; do
    printf '%s' "$input" >input
    run -0 against-steps decoders input ./program @@
    says '470 traces, 0 wrong'
  done
}

@test "both decoders give the stepped path of a static program" {
  maze -O2 -static
  printf 'abcdh' >input
  run -0 against-steps decoders input ./program @@
  says ' 0 wrong'
}

@test "PT counts equal stepped counts, through a ring that wraps, whichever linker laid the program out" {
  fake_pt
  maze -O2
  agrees pt "$WALK"
  maze -O2 -fuse-ld=lld
  agrees pt 'abcbf!'
}

@test "a campaign chooses PT where it works, and fuzzes with it" {
  fake_pt
  "$PLAIN_CC" -O2 -s "$TARGETS/plain/three_words.c" -o program
  seed near '0 ab crush'
  seed there '0 ab crash'
  run -1 gimlet fuzz -i seeds -o out --runs 0 --without minimizing --timeout 60000 -- ./program @@
  says 'coverage comes from Intel PT'
  same "$(jq .incomplete_runs out/stats.json) $(jq -r .trace out/campaign.json)" '0 pt'
  cmp out/findings/*/input seeds/there
  grep -qx '0 ab crush' out/corpus/*
}

@test "a report has the same edges and the same indirect calls from PT as from traps" {
  fake_pt
  "$PLAIN_CC" -O2 "$TARGETS/plain/maze.c" -o program
  seed walk 'b0bab3'
  for trace in traps pt; do
    run -0 gimlet fuzz -i seeds -o "$trace" --runs 0 --timeout 60000 --trace "$trace" -- ./program @@
    gimlet report "$trace" --json 2>log |
      jq -c '[.edges, (.hidden_edges[] | del(.input))]' >"$trace.json"
  done
  grep -q 'Intel PT' log
  for callee in twice collatz fibonacci; do
    grep -q "\"$callee\"" traps.json
  done
  cmp traps.json pt.json
}

@test "a trace that overflows, fills the ring or is corrupt is counted, and invents nothing" {
  fake_pt
  maze -O2
  seed walk 'babcdzzy'
  for fault in overflowing stalled garbled; do
    FAKE_PT=$fault run against-steps pt seeds/walk ./program @@
    same "$(grep -c ', 0 invented, 1 incomplete' <<<"$output")" 3
  done
  FAKE_PT=overflowing run -0 gimlet fuzz -i seeds -o out --runs 0 --timeout 60000 -- ./program @@
  says 'incomplete traces'
  [ "$(jq .incomplete_runs out/stats.json)" -gt 0 ]
}

@test "PT that records nothing fails its self-test, and traps are used" {
  fake_pt
  maze -O2
  FAKE_PT=mute run -0 gimlet fuzz -o out --runs 0 --seed 1 -- ./program
  says 'coverage comes from traps; no Intel PT: its self-test recorded nothing'
  FAKE_PT=mute run -2 gimlet fuzz -o other --trace pt -- ./program
  says 'cannot use Intel PT: its self-test recorded nothing'
  FAKE_PT=mute-later run -2 gimlet fuzz -o later --runs 0 --timeout 60000 -- ./program
  says 'Intel PT recorded nothing of a run'
}

@test "--trace pt without PT is exit 2, with the reason" {
  reason=$(has_pt) && skip 'this machine has Intel PT'
  maze -O2
  run -2 gimlet fuzz -o out --trace pt -- ./program
  says "cannot use Intel PT: ${reason:?}"
  [ ! -e out ]
}

@test "on hardware, PT counts equal stepped counts" {
  reason=$(has_pt) || skip "no Intel PT: $reason"
  maze -O2
  agrees pt "$WALK"
}
