#!/usr/bin/env bats
# The plugin must leave the behaviour of awkward programs alone.

load common

# build_one SOURCE FLAG...
build_one() {
  local source=$1 compiler=gimlet-cc extra
  shift
  [[ $source == *.cc ]] && compiler=gimlet-c++
  read -ra extra < <(sed -n '1s|^// flags:||p' "$source" && echo)
  "$compiler" -fchecking=2 "$@" "$source" -o program "${extra[@]}"
}

# all_keep_their_output FLAG...
all_keep_their_output() {
  local source name
  for source in "$ROOT"/tests/torture/*.c "$ROOT"/tests/torture/*.cc; do
    name=$(basename "${source%.*}")
    [[ $name == ifunc_static && $* == *-fsanitize=address* ]] && continue
    build_one "$source" "$@"
    same "$(./program)" "$(grep "^$name " "$ROOT/tests/torture/expected.txt")"
  done
}

@test "torture programs keep their output at -O0" {
  all_keep_their_output -O0
}

@test "torture programs keep their output at -O2" {
  all_keep_their_output -O2
}

@test "torture programs keep their output at -O2 -flto" {
  all_keep_their_output -O2 -flto
}

@test "torture programs keep their output at -O3 with ASan" {
  all_keep_their_output -O3 -g -fsanitize=address
}

@test "torture programs keep their output with every hook armed" {
  for source in "$ROOT"/tests/torture/{cmp_*,page_end_strings,own_libc_names,threads_signals}.c; do
    name=$(basename "${source%.*}")
    build_one "$source" -O2 "$TARGETS/keep_output.c"
    rm -rf out outputs
    OUTPUTS=$PWD/outputs run -0 gimlet fuzz -o out --without reuse --runs 6 --timeout 20000 -- ./program
    same "$(sort -u outputs)" "$(grep "^$name " "$ROOT/tests/torture/expected.txt")"
    # One of these runs was the logger's.
    same "$(wc -l <outputs)" "$(jq .execs out/stats.json)"
  done
}

@test "the code that patches a program calls no memcpy() of the program's, even when built at -O0" {
  "$PLAIN_CC" -O0 -D_GNU_SOURCE -I"$ROOT" -c "$ROOT/runtime/x86_patch.c"
  run -0 nm --undefined-only x86_patch.o
  says hook_fire
  [[ $output != *' mem'* ]]
}
