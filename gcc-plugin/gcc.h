/*
 * GCC's headers in the order that they need, the differences between its versions, and the C
 * headers that the plugin shares with the tools. Every file of the plugin includes this first.
 */
#ifndef GIMLET_PLUGIN_GCC_H
#define GIMLET_PLUGIN_GCC_H

// clang-format off
#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR
#include <gcc-plugin.h>
#include <bversion.h>

#include <backend.h>
#include <tree.h>
#include <gimple.h>
#include <tree-pass.h>
#include <ssa.h>
#include <cgraph.h>
#include <diagnostic-core.h>
#include <fold-const.h>
#include <attribs.h>
#include <calls.h>
#include <cfganal.h>
#include <cfghooks.h>
#include <context.h>
#include <cpplib.h>
#include <file-prefix-map.h>
#include <gimple-iterator.h>
#include <gimple-walk.h>
#include <gimple-fold.h>
#include <gimplify.h>
#include <langhooks.h>
#include <tree-cfg.h>
#include <tree-eh.h>

extern "C" {
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/formats/map.h"
}
// clang-format on

/* The plugin is also loaded into lto1, which has no preprocessor. */
extern cpp_reader *parse_in __attribute__((weak));
/* From libcpp's mkdeps.h, which GCC does not install. */
void deps_add_dep(class mkdeps *, const char *) __attribute__((weak));

/* The last statement of a block that is not for the debugger, or null. */
inline gimple *final_statement(basic_block block)
{
    return gsi_stmt(gsi_last_nondebug_bb(block));
}

#endif
