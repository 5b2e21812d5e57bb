# shellcheck shell=bash disable=SC2034
recipe libpng
PATCH=CVE-2026-25646.patch SITE='png_set_quantize'
HARNESS=libpng_transform
