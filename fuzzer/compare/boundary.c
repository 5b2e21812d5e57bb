#include "fuzzer/compare/boundary.h"

#include <stdlib.h>
#include <string.h>

/* What is known of one side while the two are matched. */
struct survey {
    struct table functions; /* by key: those that are instrumented and not the system's */
    struct table numbers;   /* of its labels */
    uint64_t harness_code;
};

static const char *label_text(const struct crossings *crossings, const struct shape *shape)
{
    return (const char *)crossings->labels.strings.items[shape->label].data;
}

/* Integers of any width and sign are one kind, so that a change of type shows in the values. */
static uint32_t label_number(const struct crossings *crossings, const struct shape *shape)
{
    uint8_t kind = shape->kind == SHAPE_UNSIGNED ? SHAPE_SIGNED : shape->kind;

    return MAX((uint32_t)hash_combine(hash_text(label_text(crossings, shape)), kind),
               (uint32_t)FIXED_LABELS);
}

static uint64_t hash_code_in(const struct map *map, uint32_t file)
{
    uint64_t sum = 0;

    array_each(function, &map->functions)
        if (function->file == file)
            range_each(block, function->blocks)
                sum += hash_combine(0, map->blocks.items[block].fingerprint);
    return sum;
}

static void survey_program(struct survey *survey, const struct map *map)
{
    array_each(function, &map->functions) {
        if (function->flags & FUNCTION_SYSTEM)
            continue;
        table_add(&survey->functions, function->key);
        range_each(ref, map->blocks.items[function->blocks.first].refs)
            if (map->refs.items[ref].kind == REF_ALIAS)
                table_add(&survey->functions, map->refs.items[ref].key);
        if (strcmp(map_text(map, function->symbol), "LLVMFuzzerTestOneInput") == 0)
            survey->harness_code = hash_code_in(map, function->file);
    }
}

static void survey_labels(struct survey *survey, const struct crossings *crossings)
{
    array_each(shape, &crossings->shapes)
        table_add(&survey->numbers, label_number(crossings, shape));
}

static void number_labels(struct crossings *crossings, const struct crossing *crossing,
                          const struct survey *other, struct label_set *labels)
{
    uint32_t root_text = crossings->shapes.items[crossing->shapes.first].label;

    range_each(index, crossing->shapes) {
        struct shape *shape = &crossings->shapes.items[index];
        uint32_t number = label_number(crossings, shape);
        struct label label = {label_text(crossings, shape), .is_field = shape->label != root_text};

        label.is_stream =
            crossing->role == CROSSING_CALLBACK && shape->kind == SHAPE_SPAN && !label.is_field;
        if (table_get(&other->numbers, number) == NONE)
            shape->flags |= SHAPE_IGNORED;
        else
            label_set_add(labels, number, label);
        shape->label = number;
    }
}

/* How often a harness loads a pointer changes with any edit of it. */
static void choose_arms(struct boundary *boundary, const struct survey *own, bool harness_differs)
{
    array_each(site, &boundary->crossings.sites) {
        const struct crossing *crossing = &boundary->crossings.list.items[site->crossing];

        if ((crossing->role == CROSSING_LOAD && harness_differs) ||
            (crossing->system_callee &&
             table_get(&own->functions, crossing->system_callee) == NONE))
            continue;
        array_push(
            &boundary->arms,
            {site->module, {site->address, .id = crossing->shapes.first, .action = ARM_CROSSING}});
    }
}

int boundaries_read(struct boundary *boundaries[2], const struct program *programs[2],
                    struct label_set *labels, struct error *error)
{
    struct survey surveys[2] = {0};

    for (size_t i = 0; i < 2; i++) {
        if (crossings_read(&boundaries[i]->crossings, programs[i], error) < 0)
            return -1;
        if (boundaries[i]->crossings.shapes.count > SHAPE_LIMIT)
            return error_set(error, "the harness handles more than %d kinds of value", SHAPE_LIMIT);
    }
    for (size_t i = 0; i < 2; i++) {
        survey_program(&surveys[i], &programs[i]->map);
        survey_labels(&surveys[i], &boundaries[i]->crossings);
    }

    bool harness_differs = surveys[0].harness_code != surveys[1].harness_code;

    for (size_t i = 0; i < 2; i++) {
        array_each(crossing, &boundaries[i]->crossings.list)
            number_labels(&boundaries[i]->crossings, crossing, &surveys[1 - i], labels);
        choose_arms(boundaries[i], &surveys[i], harness_differs);
    }
    for (size_t i = 0; i < 2; i++) {
        table_free(&surveys[i].functions);
        table_free(&surveys[i].numbers);
    }
    return harness_differs;
}

void boundary_free(struct boundary *boundary)
{
    crossings_free(&boundary->crossings);
    array_free(&boundary->arms);
}
