# shellcheck shell=bash disable=SC2034
PACKAGE=unzip SEEDS=testmake.zip ARGUMENTS='-P secret -t @@'
SOURCES='unzip.c crc32.c crypt.c envargs.c explode.c extract.c fileio.c globals.c inflate.c list.c
  match.c process.c ttyio.c ubz2err.c unreduce.c unshrink.c zipinfo.c unix/unix.c'
OPTIONS='-I. -DUNIX -DLARGE_FILE_SUPPORT -DUNICODE_SUPPORT -DUNICODE_WCHAR -DUTF8_MAYBE_NATIVE -DNO_LCHMOD'
ALLOWED=(-q -a -z -C -L -U -j -b -T -Z)
