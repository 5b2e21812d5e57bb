# shellcheck shell=bash disable=SC2034
recipe tiff
PATCH=CVE-2023-2731.patch SITE='LZWDecode'
