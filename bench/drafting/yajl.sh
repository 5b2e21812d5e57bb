# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/yajl.sh
. "$BENCH/libraries/yajl.sh"
HEADERS='_build/yajl/yajl_parse.h _build/yajl/yajl_tree.h' OWN=$BENCH/harnesses/yajl_parse.c
