# shellcheck shell=bash disable=SC2034
PACKAGE=libpng1.6 HARNESS=libpng_read
SEEDS='contrib/pngsuite/basn*.png contrib/pngsuite/ft*.png'
SOURCES='png.c pngerror.c pngget.c pngmem.c pngpread.c pngr*.c pngset.c pngtrans.c pngw*.c'
OPTIONS='-I_build -I.' LIBS=-lz

configure() {
  cp scripts/pnglibconf.h.prebuilt _build/pnglibconf.h
}
