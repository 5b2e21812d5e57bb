# shellcheck shell=bash disable=SC2034
recipe unzip
PATCH=09-cve-2014-8139-crc-overflow.patch CLASS=tool SITE='TestExtraField'
