#include "common/formats/map.h"

#include <stdlib.h>

void map_free(struct map *map)
{
    intern_free(&map->strings);
    array_free(&map->functions);
    array_free(&map->blocks);
    array_free(&map->lines);
    array_free(&map->successors);
    array_free(&map->refs);
    array_free(&map->hooks);
    array_free(&map->cases);
}
