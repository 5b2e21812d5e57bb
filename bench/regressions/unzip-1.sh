# shellcheck shell=bash disable=SC2034
recipe unzip
PATCH=18-cve-2014-9913-unzip-buffer-overflow.patch CLASS=tool SITE='list_files' ARGS='-l @@'
