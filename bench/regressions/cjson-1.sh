# shellcheck shell=bash disable=SC2034
recipe cjson
PATCH=0002-Fix-heap-buffer-overflow.patch SITE='parse_string'
