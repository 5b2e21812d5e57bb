# shellcheck shell=bash disable=SC2034
recipe unzip
PATCH=12-cve-2014-9636-test-compr-eb.patch SITE='memextract test_compr_eb'
