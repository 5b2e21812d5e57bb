# shellcheck shell=bash disable=SC2034
recipe libpng
PATCH=CVE-2026-22695.patch SITE='png_image_read_direct_scaled'
HARNESS=libpng_transform
