# shellcheck shell=bash disable=SC2034
recipe cjson
PATCH=0001-allocate-memory-for-the-temporary-buffer.patch CLASS=behavior SITE='parse_number'
HARNESS=cjson_echo SEEDS="$BENCH/seeds/json-values/*"
