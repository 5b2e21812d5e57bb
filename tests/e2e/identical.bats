#!/usr/bin/env bats
# The proof that two builds are one program, and that each was built from its own tree as it is.

load common

setup_file() {
  "$PLAIN_CC" -I"$ROOT" "$TARGETS/identical.c" "$GIMLET_HOME/obj/libgimlet.a" -lelf \
    -o "$BATS_FILE_TMPDIR/identical"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir one
  echo '#define LIMIT 16' >one/limit.h
  printf '#include "limit.h"\nconst char table[] = {1, LIMIT};\n' >one/table.c
  cat >one/main.c <<'EOF'
extern const char table[];
int LLVMFuzzerTestOneInput(const char *data, unsigned long size)
{
    return size > 3 && data[0] == table[1] && data[1] == *__FILE__ ? -1 : 0;
}
EOF
  cp -r one two
}

# build TREE [FLAG]...
build() {
  (cd "$1" && gimlet-cc -g -O1 -fsanitize=fuzzer ./*.c -o program "${@:2}")
}

compare() {
  "$BATS_FILE_TMPDIR/identical" "$PWD/one" "$PWD/${1:-two}"
}

@test "comments and the name of the tree do not make another program, but a table or a flag does" {
  mv two a-longer-name
  sed -i '1i /* A comment. */' a-longer-name/main.c
  build one
  build a-longer-name
  same "$(compare a-longer-name)" same
  build a-longer-name -Wl,-z,execstack
  same "$(compare a-longer-name)" differ
  sed -i s/16/17/ a-longer-name/limit.h
  build a-longer-name
  same "$(compare a-longer-name)" differ
}

@test "a root that the sanitizers compile in may differ" {
  for tree in one two; do
    gimlet-cc -fsanitize=fuzzer,address,undefined "$PWD/$tree"/*.c -o "$tree/program"
  done
  same "$(compare)" same
}

@test "a plain library of the tree counts, and dlopen leaves doubt" {
  for tree in one two; do
    mv "$tree/table.c" "$tree/table.in"
    "$PLAIN_CC" -shared -fPIC -xc "$tree/table.in" -o "$tree/libtable.so"
    build "$tree" -L. -ltable -Wl,-rpath,\$ORIGIN
  done
  same "$(compare)" same
  echo 'const char table[] = {1, 17};' | "$PLAIN_CC" -shared -fPIC -xc - -o two/libtable.so
  same "$(compare)" differ
  for tree in one two; do
    printf '#include <dlfcn.h>\nvoid *load(void) { return dlopen("x", 1); }\n' >"$tree/load.c"
    build "$tree" -xc table.in -ldl
  done
  same "$(compare)" differ
}

@test "a header that changed after its object was compiled is named, whatever the linker drops" {
  build one
  for flags in -O2 -flto -Wl,--gc-sections -fuse-ld=lld; do
    echo '#define LIMIT 16' >two/limit.h
    build two "$flags"
    echo '#define LIMIT 64' >two/limit.h
    same "$(compare)" "stale limit.h"
  done
}
