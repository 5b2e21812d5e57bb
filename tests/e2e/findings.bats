#!/usr/bin/env bats
# What counts as a finding, and what is said and kept about it.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  harness faults.c -g -pthread -fsanitize=address && mv program asan
  harness faults.c -g -pthread -fsanitize=undefined && mv program ubsan
  harness faults.c -g -pthread && mv program plain
}

# fuzz BUILD HARNESS [OPTION]...
fuzz() {
  gimlet fuzz -o out --seed 1 --runs 3000 "${@:3}" -- "$BATS_FILE_TMPDIR/$1" "--$2"
}

@test "a crash gives one folder, with a symbolised stack and a command that reproduces it" {
  run -1 fuzz plain null
  same "$(findings)" SEGV-null_now
  grep -E '#0 null_now .*faults.c:[0-9]+' out/findings/*/report.txt
  [ "$(jq .failed_runs out/stats.json)" -gt 1 ]
  jq -e '.first_finding_seconds > 0' out/stats.json
  run -1 sh -c "$(tail -n 1 out/findings/*/report.txt)"
  says 'SEGV in null_now'
}

@test "a harmless harness exits 0, with the figures that scripts read" {
  run -0 fuzz plain harmless
  same "$(findings)" ''
  jq -e '.format == 1 and .execs >= 3000 and .seconds > 0 and .first_finding_seconds == null and
    .patch == null and .edges.covered > 5 and .edges.total > .edges.covered' out/stats.json
}

@test "a check that needs a base is refused by the commands that have none" {
  for command in fuzz 'cluster --tasks 1' 'invariants fuzz'; do
    for checks in behavior injected,slowdown; do
      # shellcheck disable=SC2086 # A command has several words.
      run -2 gimlet $command --check "$checks" --runs 1 -o out -- ./program
      says 'compare with a base, so use gimlet ci'
    done
  done
}

@test "the input has its exact size, even when it is empty" {
  run -1 fuzz asan overread --stop-on-crash
  same "$(findings)" heap-buffer-overflow-overread_now
  grep 'AddressSanitizer: heap-buffer-overflow' out/findings/*/report.txt
  rm -r out
  run -1 fuzz asan overread_empty --stop-on-crash
}

@test "a leak is a finding, unless leaks are declined" {
  run -1 fuzz asan leak --stop-on-crash
  same "$(findings)" memory-leak-leak_now
  rm -r out
  run -0 fuzz asan leak --ignore-leaks
  ASAN_OPTIONS=detect_leaks=0 run -0 fuzz asan leak
}

@test "a UBSan report is a finding, though the build would recover from it" {
  run -1 fuzz ubsan signed_overflow --stop-on-crash
  same "$(findings)" signed-integer-overflow-signed_overflow_now
}

@test "the user's sanitizer options cannot hide a report" {
  seed bang '!'
  export ASAN_OPTIONS=halt_on_error=0:exitcode=0:log_path=/dev/null:poison_heap=0:abort_on_error=0
  export UBSAN_OPTIONS=halt_on_error=0:exitcode=0:log_path=/dev/null
  run -1 fuzz asan overread -i seeds --stop-on-crash
  says 'ignoring the sanitizer option poison_heap=0'
  rm -r out
  run -1 fuzz ubsan signed_overflow -i seeds --stop-on-crash
}

@test "the user's other sanitizer options still apply" {
  seed bang '!'
  ASAN_OPTIONS=print_legend=1 run -1 fuzz asan overread -i seeds --stop-on-crash
  grep 'Shadow byte legend' out/findings/*/report.txt
}

@test "a crashing seed is a finding, and it is minimised" {
  seed long '%0300dneedle%0300d' 1 2
  run -1 fuzz plain needle -i seeds --runs 0
  same "$(cat out/findings/*/input)" needle
  cmp seeds/long out/findings/*/original
}

@test "fuzzing goes on past a bug that half of all inputs trigger" {
  run -1 fuzz plain two_bugs
  same "$(findings)" 'SEGV-null_now abort-first_bug'
}

@test "a recursion is one bug, wherever the stack runs out" {
  for pad in 01 20 47 90 ff; do seed $pad "!\x$pad"; done
  for build in plain asan; do
    rm -rf out
    run -1 fuzz $build recurse -i seeds --runs 0 --without minimizing
    same "$(findings | sed 's/p[io]ng/cycle/')" stack-overflow-cycle
  done
}

@test "a bug has the same name in every campaign, and a resumed one counts it again" {
  run -1 fuzz asan overread --stop-on-crash
  before=$(ls out/findings)
  run -1 fuzz asan overread --runs 0
  says 'still there'
  rm -r out
  run -1 fuzz asan overread --stop-on-crash --seed 2
  same "$(ls out/findings)" "$before"
}

@test "a crash that does not reproduce is kept and marked" {
  run -1 fuzz plain worn_out
  grep 'NOT REPRODUCED' out/findings/*/report.txt
  jq -e '.reproduced == false' out/findings/*/finding.json
}

@test "a hang is a finding, in the function that loops" {
  seed bang '!abc'
  run -1 fuzz plain hang -i seeds --timeout 100 --stop-on-crash
  same "$(findings)" timeout-hang_now
}

@test "a hang with every signal blocked is a finding" {
  seed bang '!'
  run -1 fuzz plain deaf_hang -i seeds --timeout 50 --stop-on-crash
  same "$(findings)" timeout
}

@test "a run that ends within the longer limit is no hang" {
  seed bang '!'
  run -0 fuzz plain slow -i seeds --timeout 250 --runs 0
}

@test "the memory limit holds with and without ASan" {
  seed bang '!'
  for build in plain asan; do
    rm -rf out
    run -1 fuzz $build grow -i seeds --memory 100 --timeout 20000 --stop-on-crash
    same "$(findings)" out-of-memory-grow_now
  done
}

@test "a harness that calls exit is a finding" {
  run -1 fuzz plain leave --stop-on-crash
  same "$(findings)" exit-leave_now
}

@test "a crash in another thread is a finding" {
  run -1 fuzz plain threads --stop-on-crash
  same "$(findings)" SEGV-null_now
}

@test "replay runs files and folders, and exits 1 if one fails" {
  seed good 'fine'
  run -0 gimlet replay seeds -- "$BATS_FILE_TMPDIR/plain" --null
  says 'good: ok'
  seed bad '!'
  run -1 gimlet replay seeds -- "$BATS_FILE_TMPDIR/plain" --null
  says 'bad: SEGV in null_now'
}

@test "minimize shrinks a failing input, and refuses one that does not fail" {
  seed long '%0900dneedle%0900d' 1 2
  run -0 gimlet minimize seeds/long -o small -- "$BATS_FILE_TMPDIR/plain" --needle
  same "$(cat small)" needle
  run -2 gimlet minimize seeds/long -o other -- "$BATS_FILE_TMPDIR/plain" --harmless
  says 'does not fail'
  [ ! -e other ]
}

@test "merge keeps the smallest inputs that add coverage, and removes nothing" {
  seed a 0 && seed b x && seed c y && seed d 1 && seed e 2
  run -0 gimlet merge seeds -o merged -- "$BATS_FILE_TMPDIR/plain" --harmless
  same "$(cat merged/* | fold -w 1 | sort | paste -sd '')" 01x
  run -0 gimlet merge seeds -o merged -- "$BATS_FILE_TMPDIR/plain" --harmless
  says 'added 0 of'
  same "$(find seeds -type f | wc -l)" 5
}
