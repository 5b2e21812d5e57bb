# shellcheck shell=bash disable=SC2034
recipe yajl
PATCH=CVE-2017-16516.patch CLASS=behavior SITE='yajl_string_decode'
