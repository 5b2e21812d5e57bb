# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/pcre2.sh
. "$BENCH/libraries/pcre2.sh"
HEADERS=_build/pcre2.h OWN=$BENCH/harnesses/$HARNESS.c
