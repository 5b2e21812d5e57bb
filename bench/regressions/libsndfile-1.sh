# shellcheck shell=bash disable=SC2034
recipe libsndfile
PATCH=CVE-2022-33065.patch CLASS=undefined SITE='mat4_read_header'
