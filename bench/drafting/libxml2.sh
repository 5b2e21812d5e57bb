# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/libxml2.sh
. "$BENCH/libraries/libxml2.sh"
HEADERS='include/libxml/parser.h include/libxml/tree.h' OWN=$BENCH/harnesses/$HARNESS.c
