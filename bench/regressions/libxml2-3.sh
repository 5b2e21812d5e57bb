# shellcheck shell=bash disable=SC2034
recipe libxml2
PATCH=CVE-2025-24928.patch SITE='xmlSnprintfElements'
HARNESS=libxml2_validate
