/* What a statement refers to: functions, globals, fields and string literals. */
#ifndef GIMLET_PLUGIN_REFS_H
#define GIMLET_PLUGIN_REFS_H

#include "gcc-plugin/command_options.h"

/* All add to the map's last block. */
void add_refs(struct map &map, gimple *statement);
void add_local_refs(struct map &map, function *fn, gimple *statement);
void add_option(struct map &map, const found_option &option);
void add_aliases(struct map &map, tree function);

#endif
