# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/tiff.sh
. "$BENCH/libraries/tiff.sh"
HEADERS=libtiff/tiffio.h OWN=$BENCH/harnesses/$HARNESS.c
