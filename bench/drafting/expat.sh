# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/expat.sh
. "$BENCH/libraries/expat.sh"
HEADERS=expat/lib/expat.h OWN=$BENCH/harnesses/$HARNESS.c
