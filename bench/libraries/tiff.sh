# shellcheck shell=bash disable=SC2034
PACKAGE=tiff HARNESS=tiff_decode
SEEDS='test/images/logluv-3c-16b.tiff test/images/minisblack-2c-8b-alpha.tiff
  test/images/miniswhite-1c-1b.tiff test/images/palette-1c-1b.tiff
  test/images/test_float64_predictor2_le_lzw.tif test/images/test_two_ifds.tif'
SOURCES='libtiff/tif_[!w]*.c libtiff/tif_w[!i]*.c' OPTIONS='-I_build/libtiff -Ilibtiff'

configure() {
  cmake -S . -B _build -Dtiff-{tools,tests,contrib,docs}=OFF \
    -D{cxx,zlib,libdeflate,pixarlog,jpeg,old-jpeg,jbig,lerc,lzma,zstd,webp}=OFF
}
