# shellcheck shell=bash disable=SC2034
recipe lua
PATCH=0004-cve-2022-28805.patch SITE='luaV_execute'
