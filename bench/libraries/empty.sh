# shellcheck shell=bash disable=SC2034
PACKAGE='' HARNESS=empty SEEDS="$BENCH/seeds/json/*" SOURCES=''
