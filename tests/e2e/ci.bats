#!/usr/bin/env bats
# gimlet ci: the verdict on a change, its reports, and what it refuses.
# shellcheck disable=SC2016 # The build commands are expanded by gimlet's shell.

load common

BUILD='$CC -fsanitize=fuzzer harness.c *arse*.c -o fuzz'
OUT=../out

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export TMPDIR=$BATS_TEST_TMPDIR/scratch
  mkdir "$TMPDIR"
  cp -r "$TARGETS/ci" repo
  cd repo || return
  echo /fuzz >.gitignore
  commit base
}

# change SED_SCRIPT: edits the parser and commits.
change() {
  sed -i "$1" parse.c
  commit change
}

ci() {
  gimlet ci --base HEAD~1 --build "$BUILD" -o "$OUT" --seed 1 --runs 3000 --check none "$@" -- ./fuzz
}

# verdict: the functions that the findings are named after, under new, newly reachable and existing.
verdict() {
  jq -r '[.new, .newly_reachable, .existing] | map(map(split("-")[1]) | join(",")) | join(" / ")' "$OUT/ci.json"
}

# statuses [KEY]: of each changed line.
statuses() {
  jq -r "[.${1:-lines}[] | \"\(.line) \(.status)\"] | join(\", \")" "$OUT/ci.json"
}

OLD_BUG='s|total++; /\* store|*nowhere = 1; /* store|'
FEATURE="s|/\* feature \*/|if (data[0] == 'F') *nowhere = 2;|"

@test "a bug that the change brought is new, and the repository is left alone" {
  change "$FEATURE"
  before=$(find .git -type f -exec cksum {} + | sort)
  run -1 ci
  says "new: SEGV in parse at parse.c:37"
  says "Failed: 1 new finding."
  same "$(verdict)" "parse /  / "
  same "$(statuses)" "37 reached"
  same "$(find .git -type f -exec cksum {} + | sort)" "$before"
  same "$(git status --porcelain --ignored)" '!! fuzz'
  same "$(ls "$TMPDIR")" ""
}

@test "the commit that fixes a bug passes, and one that brings it back fails on the saved input" {
  change "$FEATURE"
  run -1 ci
  git revert --no-edit HEAD
  run -0 ci
  same "$(verdict)" " /  / "
  same "$(statuses deletions)" ""
  git revert --no-edit HEAD
  run -1 ci --runs 0
}

@test "an old bug is existing though its line and file have moved" {
  change "$OLD_BUG"
  git mv parse.c parser.c
  sed -i '1i /* One */\n/* Two */' parser.c
  sed -i 's|/\* feature \*/|total++;|' parser.c && commit change
  run -0 ci
  says "Passed: nothing new, 1 existing finding."
  same "$(verdict)" " /  / store"
  run -1 ci --fail-on existing
}

@test "an old bug that is reached through a new feature is existing" {
  change "$OLD_BUG"
  change "s/data\[0\] == 'S'/data[0] == 'T'/"
  run -0 ci
  says "fuzzing the base"
  same "$(verdict)" " /  / store"
  same "$(head -c 2 "$OUT"/findings/*/base-input)" Sx
  run -0 ci
  [[ $output != *"fuzzing the base"* ]]
}

@test "a bug in unchanged code that nothing called before is newly reachable" {
  change 's|total += data\[0\]|*nowhere = data[0]|'
  change "s|/\* feature \*/|if (data[0] == 'U') unused(data);|"
  run -1 ci
  same "$(verdict)" " / unused / "
  run -0 ci --fail-on new
  run -0 ci --fail-on leak,hang
  run -1 ci --fail-on crash
}

@test "a new bug cannot hide beside an old one of its kind" {
  change "$OLD_BUG"
  change 's|total--; /\* second|*nowhere = 3; /* second|'
  run -1 ci
  says "new: SEGV in store at parse.c:19"
  git reset --quiet --hard HEAD~1
  change "17s|^|total++; if (data[0] == 'z') *nowhere = 4; if (data[0] == 'x')\n|"
  run -1 ci
  says "new: SEGV in store at parse.c:17"
}

@test "--stop-on-crash does not stop at an old bug" {
  change "$OLD_BUG"
  change "$FEATURE"
  seed old Sx
  run -1 ci -i seeds --stop-on-crash --runs 20000
  same "$(verdict)" "parse /  / store"
  [ "$(jq .execs "$OUT/ci.json")" -lt 20000 ]
}

@test "every changed line gets a status, with a witness or a blocker" {
  sed -i 's|total += [23]|total += 9|; s|total += data|total -= data|; s|total++|total += 4|' parse.c
  sed -i 's|^int total;|int total, spare;|; s|/\* feature \*/|/* nothing yet */|' parse.c
  printf 'int other(void)\n{\n    return 1;\n}\n' >other.c
  commit change
  run -0 ci
  same "$(statuses)" "1 not-compiled, 2 no-code, 3 not-compiled, 4 no-code, 7 no-code, 11 not-called, 17 reached, 37 no-code, 39 blocked, 41 not-compiled"
  same "$(head -c 2 "$(jq -r '.lines[] | .witness // empty' "$OUT/ci.json")")" Sx
  same "$(jq -r '.lines[].blocker // empty | "\(.file):\(.line)"' "$OUT/ci.json")" parse.c:38
  says "parse.c:39: blocked at parse.c:38"
}

@test "--require-reach fails when no changed line ran, and counts a deletion" {
  change 's|total += 2|total += 9|'
  run -0 ci
  says "but no changed line ran"
  run -3 ci --require-reach
  change '/second store/d; /== .y./d'
  run -0 ci --require-reach
  same "$(statuses deletions)" "18 reached"
}

@test "a change that touches no code passes without fuzzing" {
  
  change "$OLD_BUG"
  change 's|/\* feature \*/|/* to come */|; s|if (size < 2)|if (size<2)|'
  run -0 ci --runs 9000000
  says "touches no code in ./fuzz"
  same "$(jq -c '[.result, .execs]' "$OUT/ci.json")" '["untouched",0]'
  says 'Passed: '
  run -3 ci --require-reach
  echo 'int unlinked(int x) { return x + 1; }' >unlinked.c && commit unlinked
  run -0 ci
  says 'Not tested: the changed code is not compiled'
}

@test "a change to the build alone is fuzzed" {
  echo >flags
  change 's|total += 3|*nowhere = 3|'
  echo -DNEVER_DEFINED >flags && commit change
  BUILD="$BUILD \$(cat flags)" run -1 ci --runs 100
  same "$(verdict)" "parse /  / "
}

@test "the change is the work tree since the branch left the base, from any folder" {
  git checkout --quiet -b topic
  git checkout --quiet main
  change 's|total += 2|total += 9|'
  git checkout --quiet topic
  sed -i "$FEATURE" parse.c
  mkdir below && cd below
  OUT=../../out run -1 ci --base main
  cd ..
  same "$(statuses)" "37 reached"
}

@test "source text stays text in every report" {
  sed -i 's|abcdefU)|abcdefU) /* </code><script>]]> \& [a](b) \| {0} \x1b[31m \xff */|' parse.c
  git mv parse.c 'pärse <b>&"".c' && commit rename
  sed -i "s|total += 2|total += 9|; $FEATURE" p*.c && commit change
  BUILD='$CC -fsanitize=fuzzer ./*.c -o fuzz' run -1 ci
  [[ $output != *$'\e'* ]]
  same "$(xmllint --xpath 'string(//failure/@message)' "$OUT/ci.junit.xml")" 'new: SEGV in parse at pärse <b>&"".c:37'
  same "$(xmllint --xpath 'concat(//@tests, //@failures, //@skipped)' "$OUT/ci.junit.xml")" 311
  same "$(jq -c '[.runs[0].results[] | [.level, (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine)]]' "$OUT/ci.sarif")" \
    '[["error","p%C3%A4rse%20%3Cb%3E%26%22%22.c",37],["note","p%C3%A4rse%20%3Cb%3E%26%22%22.c",39]]'
  grep -qF '&lt;/code&gt;&lt;script&gt;&#93;&#93;&gt; &amp; &#91;a&#93;(b) &#124; {0}' "$OUT/ci.md"
}

@test "a shallow clone works if it has the base, and is otherwise refused" {
  change 's|total += 2|total += 9|'
  change "$FEATURE"
  git clone --quiet --depth 1 "file://$PWD" ../shallow
  cd ../shallow
  run -2 ci
  says "git fetch --unshallow"
  git fetch --quiet --deepen 1
  run -1 ci
}

@test "a failing or uninstrumented build is an error, and leaves no old verdict" {
  change 's|total += 2|total += 9|'
  run -0 ci
  BUILD='echo the reason; exit 7' run -2 ci
  says "on the head, the build command failed with status 7"
  says "| the reason"
  [ ! -e "$OUT/ci.json" ]
  BUILD='"$PLAIN_CC" -c parse.c -o ../parse.o && $CC -fsanitize=fuzzer harness.c ../parse.o -o fuzz' run -2 ci
  says "parse.c changed and is linked into"
  change 's|total += 9|total += 2|'
  git checkout --quiet HEAD~1 && CC=gimlet-cc sh -c "$BUILD" && git checkout --quiet main
  BUILD="[ -e fuzz ] || $BUILD" run -2 ci
  says "left ./fuzz older than parse.c"
  BUILD='echo "int main(void) {}" | "$PLAIN_CC" -xc - parse.c -o fuzz' run -2 ci
  says "is not instrumented"
}

@test "a base without the harness is an error, with two ways out" {
  mv harness.c .. && change "$OLD_BUG"
  mv ../harness.c . && commit harness
  run -2 ci
  says "on the base, the build command failed"
  says "--carry PATH"
  run -0 ci --carry harness.c
  same "$(verdict)" " /  / store"
  run -1 ci --no-base
}

@test "the base is built with its submodules" {
  git init --quiet ../library && mv parse.c ../library && (cd ../library && commit library)
  git -c protocol.file.allow=always submodule --quiet add ../library library && commit submodule
  (cd library && sed -i "$FEATURE" parse.c && git commit --quiet --all --message change)
  commit update
  BUILD='$CC -fsanitize=fuzzer harness.c library/parse.c -o fuzz' run -1 ci
  says "new: SEGV in parse at library/parse.c:37"
  same "$(statuses)" "37 reached"
}

@test "an interruption is no pass, and leaves nothing behind" {
  change 's|total += 2|total += 9|'
  gimlet ci --base HEAD~1 --build "$BUILD" -o "$OUT" --time 60 -- ./fuzz 2>../log &
  eventually test -e "$OUT/stats.json"
  kill $!
  wait $! || status=$?
  same "$status" 2
  grep -q "there is no verdict" ../log
  # A compiler that is ended halfway leaves files of its own.
  same "$(ls --ignore 'cc*' "$TMPDIR")" ""
}

@test "a break that the optimiser leaves no trace of is marked, and runs with the code before it" {
  change "s|/\* feature \*/|switch (data[0]) {\ncase 'A':\ntotal++;\ndefault:\ntotal--;\n}|"
  change '39s|$|\nbreak;|; 41s|$|\n(void)size;|'
  BUILD="$BUILD -O2" run -0 ci --no-base
  same "$(statuses)" "40 reached, 43 no-code"
}
