/* Marks as gimlet patch shows them. */
#ifndef GIMLET_PATCHMAP_MARKS_LISTING_H
#define GIMLET_PATCHMAP_MARKS_LISTING_H

#include "common/base/json.h"
#include "patchmap/marks/marks.h"

json_t *listing_json(const struct marks *marks, const struct map *map);
/* A line for each function. */
void listing_text(const struct marks *marks, const struct map *map, struct buffer *out);

#endif
