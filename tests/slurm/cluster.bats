#!/usr/bin/env bats
# gimlet cluster on a real Slurm. make check-slurm runs these inside with-slurm.

load ../e2e/common

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness faults.c -pthread
}

setup() {
  mkdir "$BATS_TEST_TMPDIR/it's 100%a" && cd "$BATS_TEST_TMPDIR/it's 100%a" && cp "$BATS_FILE_TMPDIR/program" .
}

teardown() {
  scancel --name=gimlet
}

has_journals() {
  [ "$(find out/teams -name '*.journal' | wc -l)" = "$1" ]
}

has_more_runs_than() {
  jq -e ".execs > $1" out/stats.json >/dev/null
}

@test "tasks add up in one folder, and a bug that all of them find is one finding" {
  run -1 gimlet cluster --tasks 3 --wait -o out --runs 2000 --sbatch=--comment=test -- ./program --null
  same "$(findings)" SEGV-null_now
  same "$(grep -c 'found' <<<"$output")" 1
  jq -e '.execs >= 6000 and .findings == 1 and .first_finding_seconds > 0' out/stats.json
  run -0 gimlet fuzz -o out --runs 1000 -- ./program --harmless
  run -1 gimlet cluster --status -o out
  jq -e '.execs >= 7000' out/stats.json
}

@test "a job runs unwatched, survives a killed and a requeued task, and is cancelled" {
  run -0 gimlet cluster --tasks 2 -o out -- ./program --harmless
  job=$(jq .job out/cluster.json)
  eventually has_journals 2
  eventually has_more_runs_than 0
  run -0 gimlet cluster --status -o out
  says 'goes on'
  run -2 gimlet cluster --tasks 2 -o out -- ./program --harmless
  says 'still fuzzing'
  kept=$(ls out/corpus) runs=$(jq .execs out/stats.json)
  scancel --batch --signal=KILL "${job}_1"
  scontrol requeue "${job}_2"
  eventually has_journals 3
  eventually has_more_runs_than "$runs"
  run -0 gimlet cluster --cancel -o out
  says 'done:'
  same "$(squeue --noheader)" ''
  for name in $kept; do [ -e "out/corpus/$name" ]; done
}

@test "what Slurm refuses, and a task that cannot work, are exit 2" {
  run -2 gimlet cluster --tasks 1 -o out --sbatch --partition=absent -- ./program --harmless
  says 'sbatch failed'
  run -0 gimlet cluster --tasks 1 -o out --sbatch --hold -- ./program --harmless
  rm program
  scontrol release "$(jq .job out/cluster.json)"
  run -2 gimlet cluster --wait -o out
  says 'a task failed'
}
