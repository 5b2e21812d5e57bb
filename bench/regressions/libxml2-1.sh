# shellcheck shell=bash disable=SC2034
recipe libxml2
PATCH=CVE-2025-27113.patch SITE='xmlPatMatch'
HARNESS=libxml2_pattern SEEDS="$BENCH/seeds/pattern/*"
