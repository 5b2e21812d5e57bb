# shellcheck shell=bash disable=SC2034
PACKAGE=yajl SEEDS="$BENCH/seeds/json/*" SOURCES='src/yajl*.c' OPTIONS=-I_build
HEADERS='_build/yajl/yajl_parse.h _build/yajl/yajl_tree.h' OWN=$BENCH/harnesses/yajl_parse.c

configure() {
  mkdir _build/yajl
  cp src/api/*.h _build/yajl/
  rm src/yajl_version.c
}
