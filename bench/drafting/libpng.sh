# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/libpng.sh
. "$BENCH/libraries/libpng.sh"
HEADERS=png.h OWN=$BENCH/harnesses/$HARNESS.c
