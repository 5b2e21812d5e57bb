# shellcheck shell=bash disable=SC2034
PACKAGE=gifsicle SEEDS='logo.gif logo1.gif' ARGUMENTS=@@
SOURCES='src/clp.c src/fmalloc.c src/giffunc.c src/gifread.c src/gifunopt.c src/gifwrite.c src/merge.c
  src/optimize.c src/quantize.c src/support.c src/xform.c src/gifsicle.c'
OPTIONS='-I_build -Iinclude -DHAVE_CONFIG_H'
TESTS='perl test/testie -p . test'
ALLOWED=(-O%d '--resize %dx%d' '--colors %d' --dither -I -U -i '--crop %d,%d+%dx%d' --rotate-90
  --flip-horizontal --lossy=%d '--resize-method lanczos3')

configure() {
  printf '#define %s 1\n' HAVE_{INTTYPES_H,INT64_T,UINT64_T,UINTPTR_T,POW,STRERROR,STRTOUL,MKSTEMP} \
    HAVE_{UNISTD_H,SYS_TYPES_H,SYS_STAT_H} X_DISPLAY_MISSING GIF_ALLOCATOR_DEFINED >_build/config.h
  printf '#define %s\n' "PATHNAME_SEPARATOR '/'" 'RANDOM random' 'VERSION "1"' 'SIZEOF_FLOAT 4' \
    'SIZEOF_UNSIGNED_INT 4' 'SIZEOF_UNSIGNED_LONG 8' 'SIZEOF_VOID_P 8' 'Gif_Free free' >>_build/config.h
  printf '#include <%s.h>\n' stddef string >>_build/config.h
}
