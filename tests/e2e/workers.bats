#!/usr/bin/env bats
# gimlet fuzz -j, and what of gimlet cluster needs no Slurm.

load common
load unruly

start() {
  env --default-signal gimlet fuzz -j 2 -o out -- "$PROGRAM" --harmless 2>log 3>&- &
  FUZZER=$!
  eventually has_workers 2
  eventually jq -e '.execs > 0' out/stats.json
}

has_workers() {
  [ "$(pgrep --count --parent "$FUZZER" --exact gimlet)" = "$1" ]
}

nothing_lives() {
  ! pgrep --runstates R,S,D,T -f "$PROGRAM" >/dev/null
}

@test "workers fill one folder, their runs add up over resumes, and one bug is one finding" {
  run -1 gimlet fuzz -j 3 -o out --runs 6000 -- "$PROGRAM" --null
  same "$(findings) $(grep -c 'SEGV in null_now' <<<"$output")" 'SEGV-null_now 1'
  jq -e '.execs >= 6000 and .execs < 7000 and .findings == 1 and .edges.covered > 0' out/stats.json
  run -1 gimlet fuzz -j 2 -o out --runs 2000 -- "$PROGRAM" --null
  says 'still there'
  jq -e '.execs >= 8000 and .execs < 9000' out/stats.json
  [ ! -e out/teams ]
}

@test "--stop-on-crash stops every worker, even at a bug that does not reproduce" {
  run -1 gimlet fuzz -j 2 -o out --stop-on-crash -- "$PROGRAM" --worn_out
  says 'not reproduced'
  nothing_lives
}

@test "a worker that dies is started again" {
  start
  kill -9 "$(pgrep --oldest --parent "$FUZZER" --exact gimlet)"
  eventually grep 'starts again' log
  eventually has_workers 2
  kill "$FUZZER"
  wait "$FUZZER"
  grep 'done:' log
}

@test "kill -9 ends the workers and their targets" {
  start
  kill -9 "$FUZZER"
  eventually nothing_lives
  run -0 gimlet fuzz -j 2 -o out --runs 100 -- "$PROGRAM" --harmless
}

@test "a mistake or a notice is said once" {
  run -2 gimlet fuzz -j 4 -o out -- "$PROGRAM"
  same "$(grep -c 'did not start' <<<"$output")" 1
  [ ! -e out ]
  seed long 0123456789
  run -0 gimlet fuzz -j 4 -i seeds -o out --max-len 4 --runs 100 -- "$PROGRAM" --harmless
  same "$(grep -c 'will be cut' <<<"$output")" 1
}

@test "gimlet ci gives its verdict with several workers" {
  cp "$ROOT"/examples/wave/*.[ch] . && rm program && commit first
  git apply "$ROOT/examples/wave/cue-points.patch" && commit second
  # shellcheck disable=SC2016 # Gimlet sets CC.
  run -1 gimlet ci --base HEAD~1 --build '$CC -O1 -fsanitize=fuzzer,address *wave.c -o program' \
    -j 2 -o out --time 120 --stop-on-crash -- ./program
  jq -e '.new | length == 1' out/ci.json
}

@test "gimlet cluster says when there is no Slurm, or no job" {
  run -2 env "PATH=$GIMLET_HOME/bin" gimlet cluster --tasks 2 -o out -- "$PROGRAM" --harmless
  says 'sbatch is not on PATH'
  run -2 gimlet cluster --status -o out
  says 'no job has been submitted'
}
