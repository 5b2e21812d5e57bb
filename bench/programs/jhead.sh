# shellcheck shell=bash disable=SC2034
PACKAGE=jhead SEEDS='tests/badyear.jpg tests/comments.jpg tests/short_date.jpg tests/time.jpg' ARGUMENTS=@@
SOURCES='jhead.c jpgfile.c jpgqguess.c paths.c exif.c iptc.c gpsinfo.c makernote.c'
TESTS='cd tests && bash runtests'
ALLOWED=(-v -c -exifmap -se -purejpg -dt -dc -de -di -dx -du -mkexif -zt -norot -ta+%d -ft -dsft '-cl text')
