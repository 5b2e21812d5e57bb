#!/usr/bin/env bats
# Error branches in the compiler, and what the fuzzer does about them.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  cp "$TARGETS/errors/records.c" .
  gimlet-cc -O1 -fsanitize=fuzzer records.c -o records
  gimlet-cc -O1 -fsanitize=fuzzer "$TARGETS/errors/warnings.c" -o warnings
}

# The lines of the error sites in ./program.
sites() {
  gimlet errors sites program | cut -d : -f 2 | sort -n | paste -sd ' '
}

# announced FILE: the lines that say that they are sites.
announced() {
  grep -n '/\* site \*/' "$1" | cut -d : -f 1 | paste -sd ' '
}

# fuzz MODE PROGRAM [OPTION]...: a short campaign in ./MODE.
fuzz() {
  run gimlet fuzz -o "$1" --errors "$1" --runs 30000 --seed 1 --max-len 8 "${@:3}" -- "$2"
  ((status < 2))
}

figure() {
  jq "$2" "$1/stats.json"
}

# starting_with LETTER MODE: how many kept inputs start with that letter.
starting_with() {
  head -qc 1 "$2"/corpus/* | tr -cd "$1" | wc -c
}

@test "chains, short circuits, macros, labels and bare jumps are marked, however it is compiled" {
  for flags in -O0 -O2 '-O2 -g -xc++' '-O2 -flto' '-O1 -fsanitize=address' \
    '-O2 -fplugin-arg-gimlet-model=lstm'; do
    # shellcheck disable=SC2086 # A list of flags.
    gimlet-cc $flags "$TARGETS/errors/shapes.c" -o program
    same "$flags: $(sites)" "$flags: $(announced "$TARGETS/errors/shapes.c")"
  done
}

@test "CRLF and a byte-order mark move no mark" {
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$TARGETS/errors/shapes.c"; } >'wíndows.c'
  gimlet-cc -O2 wíndows.c -o program
  same "$(sites)" "$(announced wíndows.c)"
}

@test "the same source gives the same object, also from an install that has been moved" {
  mkdir moved
  cp -r "$GIMLET_HOME"/{bin,lib,share} moved
  gimlet-cc -O2 -gno-record-gcc-switches -c "$TARGETS/errors/shapes.c" -o first.o
  moved/bin/gimlet-cc -O2 -gno-record-gcc-switches -c "$TARGETS/errors/shapes.c" -o second.o
  cmp first.o second.o
  rm moved/share/gimlet/*.model
  run -1 moved/bin/gimlet-cc -c "$TARGETS/errors/shapes.c"
  says moved/share/gimlet/svm.model
}

@test "the pragma overrules the model, and draws no warning" {
  for language in c c++; do
    gimlet-cc -O2 -Wall -Werror -x "$language" "$TARGETS/errors/overruled.c" -o program
    same "$(sites)" "$(announced "$TARGETS/errors/overruled.c")"
  done
}

@test "other unknown pragmas still draw their warning, and a mistaken one of ours a note" {
  printf '#pragma other thing\nvoid f(int a) {\n#pragma gimlet eror\n if (a) f(0); }\n' >x.c
  run -0 gimlet-cc -Wall -c x.c
  says "ignoring"
  says "other thing"
  says "x.c:3: #pragma gimlet takes error or normal"
}

@test "a list overrules by file, function and line, and its last word counts" {
  printf 'normal errors/shapes.c\nerror plain_return()\nnormal shapes.c:93\nerror shapes.c:23\n' >list
  gimlet-cc -O2 -fplugin-arg-gimlet-overrides=list "$TARGETS/errors/shapes.c" -o program
  same "$(sites)" "23 97"
  echo 'perhaps shapes.c' >list
  run -1 gimlet-cc -fplugin-arg-gimlet-overrides=list -c "$TARGETS/errors/shapes.c"
  says "list:1: 'perhaps' is no verdict"
}

@test "model=none marks nothing, and the fuzzer says so" {
  harness errors/records.c -fplugin-arg-gimlet-model=none
  same "$(sites)" ""
  fuzz truncate ./program
  says "no blocks marked as error handling"
}

@test "a missing, truncated, corrupt or newer model is an error, and no crash of the compiler" {
  model=$GIMLET_HOME/share/gimlet/svm.model
  head -c 5000 "$model" >truncated
  { head -c 5000 "$model" && printf '\377' && tail -c +5002 "$model"; } >corrupt
  { printf 'GIMLETEM\011' && tail -c +10 "$model"; } >newer
  echo 'int x;' | tee text >x.c
  for problem in 'missing:No such file' 'truncated:truncated or corrupt' 'corrupt:or corrupt' \
    'newer:format 9, which is newer' 'text:not a Gimlet model' '.:Is a directory'; do
    run -1 gimlet-cc "-fplugin-arg-gimlet-model=${problem%%:*}" -c x.c
    says "${problem#*:}"
    [[ $output != *'internal compiler error'* ]]
    run -2 gimlet errors scan --model "${problem%%:*}" x.c
    says "${problem#*:}"
  done
}

@test "source past the limits compiles with a note, and standard input with none" {
  echo "int f(int a) { if (a) return $(printf '(%.0s' {1..300})1$(printf ')%.0s' {1..300}); return 0; }" >deep.c
  run -0 gimlet-cc -c deep.c
  says "deep.c: line 1 is nested deeper than the limit of 256"
  run -0 gimlet-cc -xc -c /dev/stdin -o piped.o < <(cat "$TARGETS/errors/shapes.c")
  same "$output" ""
}

@test "truncate keeps no input for what follows an error, and still finds a crash in a handler" {
  fuzz off "$BATS_FILE_TMPDIR/records"
  (($(starting_with E off) >= 8))
  fuzz truncate "$BATS_FILE_TMPDIR/records"
  same "$(starting_with E truncate)" 0
  same "$(findings truncate)" "$(findings off)"
  same "$(figure truncate .findings)" 1
}

@test "truncation starts afresh with each run" {
  seed 1 Eaa
  seed 2 Ebb
  seed 3 valid
  fuzz truncate "$BATS_FILE_TMPDIR/records" -i seeds --runs 0
  says "a seed enters error handling at $BATS_FILE_TMPDIR/records.c:"
  same "$(cat truncate/corpus/* | fold -w 1 | sort | paste -sd '')" "$(fold -w 1 <<<Eaavalid | sort | paste -sd '')"
}

@test "truncate works with one process for each input, and in a shared library" {
  gimlet-cc -O1 -fPIC -shared "$TARGETS/errors/records.c" -o librecords.so
  gimlet-cc -O1 "$ROOT/bench/harnesses/replay_main.c" "$PWD/librecords.so" -o program
  seed 1 Eaa
  seed 2 Ebb
  fuzz off ./program -i seeds --runs 0
  fuzz truncate ./program -i seeds --runs 0
  same "$(starting_with E off) $(starting_with E truncate)" "2 1"
}

@test "truncate hides no changed block" {
  cp "$BATS_FILE_TMPDIR/records.c" .
  sed 's|sink = 1; /\* the change|sink = 2; /* the change|' records.c >old.c
  diff -u --label a/records.c --label b/records.c old.c records.c >change.diff || true
  gimlet-cc -O1 -fsanitize=fuzzer records.c -o program
  seed 1 'Ea\001'
  seed 2 'Ea\377'
  fuzz truncate ./program -i seeds --runs 0 --patch change.diff
  same "$(figure truncate '.patch.reached == .patch.blocks and .patch.hits > 0')" true
  same "$(starting_with E truncate)" 2
}

@test "auto keeps the inputs that truncate drops, and calls them minor" {
  fuzz off "$BATS_FILE_TMPDIR/records"
  fuzz auto "$BATS_FILE_TMPDIR/records"
  same "$(figure auto .edges.covered)" "$(figure off .edges.covered)"
  (($(figure auto .errors.minor_inputs) >= 8))
  same "$(figure auto .errors.spared)" 0
}

@test "auto spends little on minor inputs" {
  gimlet-cc -O1 -fsanitize=fuzzer -DCOUNT_RUNS "$TARGETS/errors/records.c" -o program
  # One campaign saves anything from a fifth to a half, so the counts of three are added up.
  for mode in off auto; do
    for number in 1 2 3; do
      rm -rf $mode
      fuzz $mode ./program --seed $number --without comparisons,constants,trimming
    done
    mv rejected rejected-$mode
  done
  ((5 * $(stat -c %s rejected-auto) < 4 * $(stat -c %s rejected-off)))
}

@test "a warning blinds truncate, but auto distrusts it because the run goes on" {
  fuzz truncate "$BATS_FILE_TMPDIR/warnings" --runs 300000 --without comparisons,constants
  same "$(findings truncate)" ""
  fuzz auto "$BATS_FILE_TMPDIR/warnings" --runs 300000 --without comparisons,constants --stop-on-crash
  same "$(figure auto '[.findings, .errors.spared, .errors.minor_inputs] | join(" ")')" '"1 1 0"'
}

@test "auto distrusts a site that the seeds pass" {
  seed 1 Eaa
  seed 2 valid
  fuzz auto "$BATS_FILE_TMPDIR/records" -i seeds
  same "$(figure auto .errors.spared)" 1
  (($(figure auto .errors.minor_inputs) <= 1))
}
