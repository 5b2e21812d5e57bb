# shellcheck shell=bash disable=SC2034
PACKAGE=arc ARGS='l @@' SEEDS="$BENCH/seeds/arc/*"
PATCH=060_arc-5.21p-hdrv1-read-fix.patch CLASS=uninitialized SITE='readhdr lstfile'
SOURCES="$(echo arc{,add,code,cvt,data,del,dos,ext,io,lst,lzw,match,pack,sq,svc,tst,unp,usq,misc}.c)
  tmclock.c _build/no-run.c"
OPTIONS=-DSYSV=1

# In place of arcrun.c, which runs a member of the archive.
configure() {
  echo 'void runarc(void) {}' >_build/no-run.c
}
