# shellcheck shell=bash disable=SC2034
PACKAGE=cjson HARNESS=cjson_print SEEDS="$BENCH/seeds/json/*"
SOURCES=cJSON.c OPTIONS=-I.
