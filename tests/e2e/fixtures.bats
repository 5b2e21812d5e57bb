#!/usr/bin/env bats
# What an earlier Gimlet stored still opens, and what a later one stores is refused by name.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$ROOT"/tests/fixtures/format-1/* .
}

build() {
  gimlet-cc -O1 -fsanitize=fuzzer subject.c -o program "$@"
}

@test "a campaign of format 1 is reported on and resumed, and its bug keeps its name" {
  build
  local execs id
  execs=$(jq .execs campaign/stats.json) id=$(ls campaign/findings)
  run gimlet report campaign -- ./program
  says "$id"
  run -1 gimlet fuzz -o campaign --seed 1 --runs 100 -- ./program
  same "$(ls campaign/findings)" "$id"
  [ "$(jq .execs campaign/stats.json)" -gt "$execs" ]
}

@test "a model of format 1 scans and compiles" {
  run -0 gimlet errors scan --json --model small.model subject.c
  same "$(jq -c '[.branches[].line]' <<<"$output")" '[8,14]'
  build -fplugin-arg-gimlet-model=small.model
}

@test "an invariant file of format 1 is listed and checked" {
  run -0 gimlet invariants show subject.invariants
  says 'subject.c:21: size <= 14'
  [[ $("$PLAIN_CC" -dumpversion) == 12* ]] || skip "it was mined with GCC 12, and another sees other blocks"
  run -0 build -fplugin-arg-gimlet-invariants=subject.invariants
  same "$output" ''
  seed long '%0200d' 0
  run -1 gimlet invariants check seeds -- ./program
  says 'size <= 14'
}

@test "a patch map of format 1 marks its blocks, for the fuzzer and for the plugin" {
  build
  same "$(gimlet patch subject.map --json -- ./program | jq -c '[.functions[].name, .blocks[].line]')" \
    '["parse",11,14,15]'
  build -fplugin-arg-gimlet-patch=subject.map
  run -1 gimlet fuzz -o out --seed 1 --runs 20000 --stop-on-crash -- ./program
  [ "$(jq .patch.reached out/stats.json)" -gt 0 ]
}

@test "format 2 of each is refused by name, and left as it is" {
  build
  sed -i 's/"format": 1/"format": 2/' campaign/stats.json
  cp -r campaign untouched
  run -2 gimlet fuzz -o campaign --runs 1 -- ./program
  says 'stats.json has format 2'
  diff -r campaign untouched

  printf '\2' | dd of=small.model bs=1 seek=8 conv=notrunc status=none
  run -2 gimlet errors scan --model small.model subject.c
  says 'small.model has format 2'

  sed -i '/^gimlet.* 1$/s/1$/2/' subject.invariants subject.map
  run -2 gimlet invariants show subject.invariants
  [[ $output == *subject.invariants*'version 2'* ]]
  run -2 gimlet patch subject.map -- ./program
  [[ $output == *subject.map*'format 2'* ]]
}

@test "a program map of format 1 is read, and its object is fuzzed once it is linked again" {
  gimlet-cc -fsanitize=fuzzer subject.s -o program
  run -1 gimlet fuzz -o out --patch subject.diff --seed 1 --runs 20000 --stop-on-crash -- ./program
  same "$(jq -c '[.edges.total, .patch.reached]' out/stats.json)" '[7,3]'

  printf '\1\0\0\0' >version
  objcopy --update-section gimlet_runtime=version program
  run -2 gimlet fuzz -o out --runs 1 -- ./program
  says 'Link it again'
  same "$(gimlet patch subject.diff --json -- ./program | jq -c '[.functions[].name, .blocks[].line]')" \
    '["parse",14,14,15]'
}

@test "a program map of format 2 is read" {
  gimlet-cc -fsanitize=fuzzer "$ROOT/tests/fixtures/format-2/subject.s" -o program
  same "$(gimlet patch subject.diff --json -- ./program | jq -c '[.functions[].name, .blocks[].line]')" \
    '["parse",14,14,15]'
}

@test "crossings and local variables of format 1 serve the checks" {
  mkdir project && cd project && cp "$ROOT"/tests/fixtures/sections-1/harness.[cs] .
  echo 'int parse(const char *data, int *mode) { return *data ? 1 : 0; }' >parse.c
  printf 'fuzz\nout\nseeds\n' >.gitignore && commit base
  sed -i 's/? 1/? 2/' parse.c && commit change
  seed a a
  # shellcheck disable=SC2016 # The build's own shell expands it.
  run -0 gimlet ci --base HEAD~1 -i seeds -o out --runs 200 --seed 1 \
    --build '$CC -O1 -fsanitize=fuzzer harness.s parse.c -o fuzz' -- ./fuzz
  says 'head: parse() returns 2'
  grep -q "local variable 'mode'" out/findings/uninitialised-*/report.txt
}

@test "a project's settings, extras and differences of format 1 give the same results" {
  cp -r "$ROOT/tests/fixtures/project-1" project && cd project && mv results ..
  sed -i 's/? 2 :/? 1 :/' subject.c && commit base
  sed -i 's/? 1 :/? 2 :/' subject.c && commit change
  run -0 gimlet ci --option=--strict --runs 0 -o ../results
  same "$(jq -r '.existing | sort | join(" ")' ../results/ci.json)" \
    'abort-main-2a575be5 double-free-main-cabf18b5'
  same "$(jq -r '.behavior[].id' ../results/ci.json)" behavior-main-91f85fb7
  says 'Gimlet made malloc() fail in main subject.c:10'
}
