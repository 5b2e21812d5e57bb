# shellcheck shell=bash disable=SC2034
PACKAGE=lzip SEEDS='testsuite/fox*.lz testsuite/test.txt.lz' ARGUMENTS='-cd @@'
SOURCES='*.cc' OPTIONS='-DPROGVERSION="1"' LIBS=-lstdc++
TESTS='sh testsuite/check.sh testsuite 1'
ALLOWED=(-v -q -a --loose-trailing '-m %d' '-b %dMB')
