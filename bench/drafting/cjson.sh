# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/cjson.sh
. "$BENCH/libraries/cjson.sh"
HEADERS=cJSON.h OWN=$BENCH/harnesses/$HARNESS.c
