# shellcheck shell=bash disable=SC2034
recipe libxml2
PATCH=CVE-2024-56171.patch SITE='xmlSchemaIDCFillNodeTables xmlSchemaBubbleIDCNodeTables'
HARNESS=libxml2_schema SEEDS="$BENCH/seeds/schema/*"
