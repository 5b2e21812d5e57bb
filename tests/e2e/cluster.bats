#!/usr/bin/env bats
# What gimlet cluster says to Slurm's commands. tests/slurm runs the real ones.

load common

@test "a job on another cluster is asked after and cancelled there" {
  harness faults.c -pthread
  mkdir bin
  printf '#!/bin/sh\necho "sbatch: a warning"; echo "42;far"\n' >bin/sbatch
  printf '#!/bin/sh\necho "squeue $*" >>calls; echo "CLUSTER: far"; [ -e cancelled ] || echo state=RUNNING\n' >bin/squeue
  printf '#!/bin/sh\necho "$*" >cancelled\n' >bin/scancel
  chmod +x bin/*
  PATH=$PWD/bin:$PATH
  run -0 gimlet cluster --tasks 1 -o out --runs 10 --sbatch=--clusters=far -- ./program --null
  run gimlet cluster --cancel -o out
  same "$(cat cancelled)" '--clusters=far 42'
  same "$(grep -vc -e '--clusters=far --jobs=42$' calls)" 0
}
