# shellcheck shell=bash disable=SC2034
contender libfuzzer
VALUE_PROFILE=1
