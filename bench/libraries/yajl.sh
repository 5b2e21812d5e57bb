# shellcheck shell=bash disable=SC2034
PACKAGE=yajl HARNESS=yajl_tree SEEDS="$BENCH/seeds/json-values/*"
SOURCES=$(echo src/yajl{,_alloc,_buf,_encode,_lex,_parser,_tree}.c) OPTIONS=-I_build

configure() {
  mkdir _build/yajl
  cp src/api/*.h _build/yajl/
}
