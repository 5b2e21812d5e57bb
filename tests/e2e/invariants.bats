#!/usr/bin/env bats
# Likely invariants: learning them, checking them, and fuzzing for their violations.

load common

LEARN=-fplugin-arg-gimlet-learn
CHECK=-fplugin-arg-gimlet-invariants=mined.txt
# shellcheck disable=SC2016 # Gimlet's shell expands it.
BUILD_FIVE='$CC -O1 -fsanitize=fuzzer five.c -o program'

# Writes seeds/1 to seeds/40 for record.c.
records() {
  local i a b
  for ((i = 1; i <= 40; i++)); do
    a=$((i * 7 % 23)) b=$((i * 5 % 17))
    seed "$i" '%d ' "$a" $((a + b)) "$b" $((4 * b + 8)) "$a" "$b" $((a + b)) "$i" $((i * i)) \
      $((1 << i % 3 * 2)) $((-1 - i % 9)) $((i % 7)) $((i % 12))
  done
}

# mine SOURCE [OPTION]...: learns from seeds/ into mined.txt, with a copy of the source in this folder.
mine() {
  [ -f "$1" ] || cp "$TARGETS/invariants/$1" .
  gimlet-cc -O1 -fsanitize=fuzzer "$LEARN" "$1" -o learning
  gimlet invariants mine -i seeds -o mined.txt "${@:2}" -- ./learning
}

# checking SOURCE [FLAG]...
checking() {
  gimlet-cc -O1 -fchecking=2 -fsanitize=fuzzer "$CHECK" "$@" -o program
}

# lacks TEXT: the last `run` did not print TEXT.
lacks() {
  [[ $output != *"$1"* ]] || { echo "unexpected: $1" && return 1; }
}

# pruned WORD: the count on the line of the last summary that has the word.
pruned() {
  awk -v word="$1" '$0 ~ word && $1 ~ /^[0-9]+$/ { print $1 }' <<<"$output"
}

@test "each kind of invariant is learnt, with true signedness" {
  records
  mine record.c
  run -0 gimlet invariants show mined.txt
  says 'record.c:12: len <= cap (40 inputs)'
  says ': size == 4 * count + 8 ('
  says ': size % 4 == 0 ('
  says ': total == head + body ('
  says ': area == side * side ('
  says ': mode is 1 or 4 or 16 ('
  says ': len <= 22 ('
  says ': len <= 31 ('
  says ': side != 0 ('
  says ': delta >= -9 ('
  says ': mask >= 18446744073709551607 ('
  says ': ratio <= 0.75 ('
  says ': name != NULL ('
  says ': return == 0 ('
}

@test "the corpus violates none of its invariants, and another input just those that it should" {
  records
  mine record.c
  checking record.c
  run -0 gimlet invariants check seeds -- ./program
  says '0 of 40 inputs violate'
  echo '9 8 2 16 3 2 5 6 36 4 -2 7 3' >odd
  run -1 gimlet invariants check odd -- ./program
  same "$(grep -E 'record.c:(1|2|3|4)[0-9]:' <<<"$output" | grep -v sink | cut -d ' ' -f 6-)" \
    $'len <= cap (40 inputs)\nratio <= 0.75 (40 inputs)'
}

@test "the result does not depend on the number of workers" {
  records
  mine record.c -j 1
  gimlet invariants mine -i seeds -o parallel.txt -j 3 -- ./learning
  cmp mined.txt parallel.txt
}

@test "support counts distinct inputs, not files or runs of a loop" {
  records
  rm seeds/[1-4]? seeds/[4-9]
  for copy in a b c d e f; do cp seeds/1 "seeds/$copy"; done
  run -0 mine record.c
  says 'an invariant needs 5 distinct inputs, and there are only 3'
  same "$(gimlet invariants show mined.txt)" ''
  gimlet invariants mine -i seeds -o mined.txt --min-support 3 -- ./learning
  run -0 gimlet invariants show mined.txt
  says 'field[i] <= 68 (3 inputs)'
}

@test "an input that crashes or hangs is named, and teaches nothing" {
  records
  seed crash '99 1 0 0 0 0 0 0 0 0 0 0 15'
  seed hang 'hang'
  run -0 mine record.c --timeout 100
  says 'skipping seeds/crash: it crashes'
  says 'skipping seeds/hang: it hangs'
  says 'from 40 inputs (2 skipped)'
  run -0 gimlet invariants show mined.txt
  says 'len <= cap (40 inputs)'
}

@test "each kind of pruning removes what it should, and is counted" {
  for i in {1..20}; do seed "$i" '%02d%02d%02d' "$i" $((i + 30)) $((i + 60)); done
  run -0 mine pruning.c
  [ "$(pruned comparable)" -gt 0 ]
  [ "$(pruned proved)" -gt 0 ]
  [ "$(pruned duplicates)" -gt 0 ]
  run -0 gimlet invariants show mined.txt
  says ': used < room ('
  says ': room < loner ('
  lacks 'room < colour'
  lacks 'nibble <= 15'
  lacks 'next == '
  same "$(grep -c ': depth <= 20 ' <<<"$output")" 1
  grep -q 'reuse [0-9]*: depth <= 20$' mined.txt
  gimlet invariants mine -i seeds -o isolated.txt --isolate-classless -- ./learning
  run -0 gimlet invariants show isolated.txt
  says ': used < room ('
  lacks 'room < loner'
}

@test "validation drops what sampling, addresses and process ids made up" {
  for i in {1..8}; do seed "$i" '%d' "$i"; done
  run -0 mine unsteady.c --overhead 0 -j 1
  [ "$(pruned validation)" -gt 0 ]
  run -0 gimlet invariants show mined.txt
  says 'steady == 42 '
  lacks 'spike == 0'
  lacks 'process == '
  lacks 'address == '
}

@test "the checks of a hot loop give way to the limit on overhead" {
  for i in {1..8}; do seed "$i" '%d' "$i"; done
  mine unsteady.c --overhead 0
  run -0 gimlet invariants show mined.txt
  says 'turn >= 0 '
  gimlet invariants mine -i seeds -o mined.txt -- ./learning
  run -0 gimlet invariants show mined.txt
  says 'steady == 42 '
  lacks 'turn >= 0 '
}

@test "five values that must be unusual at once are found with invariants, and not without" {
  digit_seeds
  mine five.c
  checking five.c
  run -1 gimlet fuzz -i seeds -o out --seed 1 --runs 1000000 --stop-on-crash -- ./program
  [[ $(findings) == *-LLVMFuzzerTestOneInput ]]
  run -0 gimlet fuzz -i seeds -o blind --seed 1 --runs 1000000 --without invariants -- ./program
}

@test "the channel keeps to its budget, and retires noisy invariants" {
  for i in {1..8}; do seed "$i" 'aaaaaaaaaaaaaaaa%d' "$i"; done
  mine noisy.c
  checking noisy.c
  gimlet fuzz -i seeds -o out --seed 1 --runs 200000 -- ./program
  jq -e '.invariants | .inputs > 100 and .inputs <= 512 and .retired > 0' out/stats.json
  [ "$(find out/corpus -type f | wc -l)" -le 520 ]
}

@test "a finding lists the invariants that its input violated, rarest first" {
  records
  mine record.c
  checking record.c
  seed common '9 8 2 16 3 2 5 6 36 4 -2 3 3'
  seed crashing '9 8 2 16 3 2 5 6 36 4 -2 3 15                         '
  run -1 gimlet fuzz -i seeds -o out --seed 1 --runs 0 --without minimizing -- ./program
  run -0 sed -n '/rarest first/,/^$/p' out/findings/*/report.txt
  says 'table[(slot&15)] != NULL (40 inputs)'
  [[ $output == *'slot <= 11 (40 inputs)'*'len <= cap (40 inputs), also violated by 1 in'* ]]
  run -1 gimlet replay seeds/crashing -- ./program
  says 'slot <= 11 (40 inputs)'
}

@test "a changed function loses its invariants aloud, and one that only moved keeps them" {
  records
  mine record.c
  mkdir elsewhere
  { echo && sed 's/cap - len/cap - len - 1/' record.c; } >elsewhere/record.c
  run -0 checking elsewhere/record.c -Wall -Werror -g -fsanitize=address
  says 'warning: gimlet: copy has changed since it was mined'
  same "$(grep -c warning <<<"$output")" 1
  echo '9 8 2 17 3 2 5 6 36 4 -2 3 3' >odd
  run -1 gimlet invariants check odd -- ./program
  says 'elsewhere/record.c:18: size == 4 * count + 8'
  lacks 'len <= cap'
}

@test "checks trip no sanitizer at the ends of their types" {
  for i in {1..20}; do seed "$i" '%d %d' $((i * i * 3)) $((-i)); done
  cp "$TARGETS/invariants/extremes.c" .
  flags=(-O2 '-fsanitize=fuzzer,undefined' -fno-sanitize-recover=all -Wall -Werror extremes.c -lm)
  gimlet-cc "${flags[@]}" "$LEARN" -o learning
  gimlet invariants mine -i seeds -o mined.txt -- ./learning
  grep -q 'total % part == 0' mined.txt
  gimlet-cc "${flags[@]}" "$CHECK" -o program
  mkdir odd
  echo '-9223372036854775808 -1' >odd/overflow
  echo '5 0' >odd/zero
  echo '9219994337134247936 7' >odd/nan
  run -0 gimlet replay odd -- ./program
  run -1 gimlet invariants check odd/zero -- ./program
  says 'total % part == 0'
}

@test "every input of a program with a main() is learnt from, also one whose run is repeated" {
  records
  cp "$TARGETS/invariants/record.c" .
  gimlet-cc -O1 "$TARGETS/invariants/loader.c" -o program -ldl
  gimlet-cc -O1 -shared -fPIC "$LEARN" record.c -o record.so
  run -0 gimlet invariants mine -i seeds -o mined.txt -j 1 -- ./program @@
  # Only the address in `sink` differs in the new processes that validate.
  [ "$(pruned validation)" -le 1 ]
}

@test "a shared library that a program with a main() loads is learnt and checked" {
  records
  cp "$TARGETS/invariants/record.c" .
  gimlet-cc -O1 "$TARGETS/invariants/loader.c" -o program -ldl
  gimlet-cc -O1 -shared -fPIC "$LEARN" record.c -o record.so
  gimlet invariants mine -i seeds -o mined.txt -j 2 -- ./program @@
  gimlet-cc -O1 -shared -fPIC "$CHECK" record.c -o record.so
  echo '9 8 2 16 3 2 5 6 36 4 -2 3 3' >odd
  run -1 gimlet invariants check odd seeds -- ./program @@
  says 'len <= cap (40 inputs)'
  says '1 of 41 inputs violate'
}

@test "a corrupt, cut, newer or missing file is a clear error" {
  records
  mine record.c
  cp mined.txt whole.txt
  sed '/len <= cap/s/cap/hat/' whole.txt >mined.txt
  run -1 checking record.c
  says "mined.txt:$(grep -n 'len <= hat' mined.txt | cut -d : -f 1): corrupt invariant file"
  head -n 20 whole.txt >mined.txt
  run -2 gimlet invariants show mined.txt
  says 'cut short'
  sed '1s/1/2/' whole.txt >mined.txt
  run -2 gimlet invariants show mined.txt
  says 'version 2, newer than'
  rm mined.txt
  run -1 checking record.c
  says 'mined.txt: No such file'
}

@test "fuzzing says so if no invariant of the file applies" {
  records
  mine record.c
  checking "$TARGETS/invariants/noisy.c"
  run -0 gimlet fuzz -o out --runs 10 -- ./program
  says 'none of it applies'
}

@test "the wrong kind of build is refused" {
  records
  harness invariants/record.c
  run -2 gimlet invariants mine -i seeds -o mined.txt -- ./program
  says "$LEARN"
  [ ! -e mined.txt ]
  run -2 gimlet invariants check seeds -- ./program
  says 'checks no invariant'
}

# Makes record.c a repository whose last commit changes options(), and which only the harness calls.
changed_record() {
  records
  cp "$TARGETS/invariants/record.c" .
  commit base
  sed -i 's/sink = mode;/sink = mode + 1;/' record.c
  commit change
}

# The functions that have invariants.
learnt() {
  awk '$1 == "function" { print $2 }' mined.txt | paste -sd ' '
}

@test "a change limits learning to its functions and their neighbours" {
  changed_record
  mine record.c --patch HEAD
  same "$(learnt)" 'LLVMFuzzerTestOneInput options'
}

@test "a patch map limits probes and checks to the changed functions and their neighbours" {
  changed_record
  mine record.c
  gimlet patch HEAD -o change.map -- ./learning
  checking record.c -fplugin-arg-gimlet-patch=change.map
  echo '9 8 2 16 3 2 5 6 36 5 -2 3 3' >odd
  run -1 gimlet invariants check odd -- ./program
  says 'mode is 1 or 4 or 16'
  lacks 'len <= cap'
  harness_flags=(-fsanitize=fuzzer "$LEARN" -fplugin-arg-gimlet-patch=change.map)
  gimlet-cc "${harness_flags[@]}" record.c -o learning
  gimlet invariants mine -i seeds -o mined.txt -- ./learning
  same "$(learnt)" 'LLVMFuzzerTestOneInput options'
}

digit_seeds() {
  local i
  for i in {1..8}; do seed "$i" '%010d' $((i * 1234567)); done
}

@test "one command fuzzes, mines, rebuilds and finds the bug" {
  digit_seeds
  cp "$TARGETS/invariants/five.c" .
  run -1 gimlet invariants fuzz --build "$BUILD_FIVE" -i seeds -o out --seed 1 --runs 3000000 \
    --plateau 1h --stop-on-crash -- ./program
  [[ $output == *'building with probes'*'mined '*'building with checks'*'found '* ]]
  grep -q 'width == 0' out/findings/*/report.txt
}

@test "the cycle learns again when progress stops, and resumes with what it has learnt" {
  digit_seeds
  cp "$TARGETS/invariants/pruning.c" .
  # The fourth build fails, which ends a cycle that has no limit.
  build="echo >>builds && [ \$(wc -l <builds) != 4 ] && ${BUILD_FIVE/five/pruning}"
  run -2 gimlet invariants fuzz --build "$build" -i seeds -o out --plateau 0.02 -- ./program
  [[ $output == *'mined '*'building with checks'*'building with probes'*'mined '*'failed with status 1'* ]]
  run -0 gimlet invariants fuzz --build "$build" -o out --runs 100 --plateau 1h -- ./program
  says 'building with checks'
  lacks 'building with probes'
}

@test "a build command that does not rebuild is refused" {
  digit_seeds
  cp "$TARGETS/invariants/five.c" .
  run -2 gimlet invariants fuzz --build "[ -f program ] || $BUILD_FIVE" -i seeds -o out --runs 300 \
    -- ./program
  says 'is still a learning build'
  says 'make -B'
}

@test "gimlet ci finds with invariants a new bug that it misses without" {
  digit_seeds
  sed 's|(5 - width|(6 - width|' "$TARGETS/invariants/five.c" >five.c
  commit base
  cp "$TARGETS/invariants/five.c" .
  commit change
  options=(--base HEAD~1 --build "$BUILD_FIVE" -i seeds --seed 1 --runs 900000 --base-time 0.1
    --check none --sanitize none)
  run -1 gimlet ci "${options[@]}" -o out --invariants --stop-on-crash -- ./program
  jq -e '.new | length == 1' out/ci.json
  run -0 gimlet ci "${options[@]}" -o blind -- ./program
}

# torture FLAG...: turns every other invariant into its opposite, so that both ways are taken.
torture() {
  local source name compiler extra expected
  seed only x
  for source in "$ROOT"/tests/torture/*.c "$ROOT"/tests/torture/*.cc; do
    name=$(basename "${source%.*}") compiler=gimlet-cc
    [[ $name == ifunc_static && $* == *-fsanitize=address* ]] && continue
    [[ $source == *.cc ]] && compiler=gimlet-c++
    read -ra extra < <(sed -n '1s|^// flags:||p' "$source" && echo)
    expected=$(grep "^$name " "$ROOT/tests/torture/expected.txt")
    "$compiler" -fchecking=2 "$@" "$LEARN" "$source" -o program "${extra[@]}"
    same "$(./program)" "$expected"
    gimlet invariants mine -i seeds -o mined.txt --min-support 1 --overhead 0 -- ./program
    sed -Ei '0~2s/^( *check [^ ]* [^ ]*) (==|<=|>=) ([^ ]*)$/\1 < \3/' mined.txt
    same "$("$compiler" -fchecking=2 "$@" "$CHECK" "$source" -o program "${extra[@]}" 2>&1)" ''
    same "$(./program)" "$expected"
  done
}

@test "torture programs keep their output in both builds" {
  # shellcheck disable=SC2086 # A list of flags.
  torture ${TORTURE_FLAGS:--O2}
}
