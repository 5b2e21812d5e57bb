# shellcheck shell=bash disable=SC2034
recipe tiff
PATCH=CVE-2024-7006.patch CLASS=allocation SITE='_TIFFMergeFields'
