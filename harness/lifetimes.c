#include "harness/lifetimes.h"

#include <string.h>

#include "harness/names.h"

static void offer(struct shortlist *list, const struct function *function, int score)
{
    uint32_t at = list->count;

    list->count = MIN(list->count + 1, (uint32_t)SHORTLIST_SIZE);
    for (; at && list->scores[at - 1] < score; at--) {
        if (at < SHORTLIST_SIZE) {
            list->functions[at] = list->functions[at - 1];
            list->scores[at] = list->scores[at - 1];
        }
    }
    if (at < SHORTLIST_SIZE) {
        list->functions[at] = function;
        list->scores[at] = score;
    }
}

bool function_releases(const struct function *function)
{
    return name_has(function->name, "free destroy delete close release dispose cleanup clean fini "
                                    "deinit uninit unref decref dealloc del");
}

static bool may_release(const struct function *function)
{
    return function_releases(function) || name_has(function->name, "end finish put clear done");
}

bool function_creates(const struct function *function)
{
    return name_has(function->name,
                    "new create alloc open init initialize make parse load loads "
                    "read decode compile copy dup duplicate clone print dump dumps");
}

uint32_t function_makes(const struct function *function, const char *handle)
{
    if (type_handle(function->type->target) == handle)
        return RETURNED;
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i].purpose == FOR_NEW_HANDLE &&
            type_handle(function->parameters[i].type->target) == handle)
            return i;

    const struct type *first = function->parameter_count ? function->parameters[0].type : NULL;

    return first && type_handle(first) == handle && first->target->size &&
                   !first->target->is_const && name_has(function->name, "init initialize setup")
               ? 0
               : NONE;
}

bool handle_is_allocated(const struct api *api, const char *handle)
{
    array_each(function, &api->functions)
        if (type_handle(function->type->target) == handle && function_creates(function))
            return true;
    return false;
}

/* How many of the name's leading bytes the other shares: a sign that they belong together. */
static int kinship(const struct function *a, const struct function *b)
{
    int length = 0;

    while (a->name[length] && a->name[length] == b->name[length])
        length++;
    return length;
}

/* Returns -1 for a function that needs input, or another object of the same kind. */
static int effort_to_call(const struct function *function, const char *handle, uint32_t product)
{
    int effort = 0;

    parameters_each(parameter, function) {
        if (parameter - function->parameters == product)
            continue;
        if ((purpose_takes_input(parameter->purpose) && parameter->purpose != FOR_STRING) ||
            type_handle(parameter->type) == handle)
            return -1;
        effort += parameter->purpose == FOR_HANDLE ? 4 : 2;
    }
    return effort;
}

const struct function *find_initializer(const struct api *api)
{
    struct shortlist list = {0};

    array_each(function, &api->functions)
        if (!function->obstacle && !function->parameter_count &&
            function->type->target->kind != TYPE_POINTER &&
            function->type->target->kind != TYPE_STRUCT &&
            name_has(function->name, "init initialize initialise setup startup") &&
            !function_releases(function))
            offer(&list, function,
                  4 * (int)MIN(function->mentions.count, 3U) - (int)strlen(function->name));
    return list.functions[0];
}

struct shortlist find_constructors(const struct api *api, const char *handle,
                                   const struct function *user)
{
    struct shortlist list = {0};

    array_each(function, &api->functions) {
        uint32_t product = function_makes(function, handle);
        int effort = product == NONE ? -1 : effort_to_call(function, handle, product);

        if (effort < 0 || function == user || function->obstacle || function_releases(function) ||
            name_has(function->name, "get"))
            continue;
        offer(&list, function,
              3 * (int)MIN(examples_with_order(function, user), 3U) + kinship(function, user) / 2 +
                  10 * function_creates(function) -
                  12 * name_has(function->name, "write writer encoder") - effort);
    }
    return list;
}

uint32_t released_parameter(const struct function *release, const struct type *product)
{
    const char *handle = type_handle(product);

    for (uint32_t i = 0; i < release->parameter_count; i++) {
        const struct parameter *parameter = &release->parameters[i];
        const struct type *type = parameter->type;

        if (handle
                ? type_handle(parameter->purpose == FOR_NEW_HANDLE ? type->target : type) == handle
                : parameter->purpose == FOR_POINTER && release->parameter_count == 1 &&
                      (type->target->kind == TYPE_VOID || type->target == product->target))
            return i;
    }
    return NONE;
}

/* It takes a key or an index, and so deletes a part of the object. */
static bool deletes_part(const struct function *function)
{
    parameters_each(parameter, function)
        if (purpose_takes_input(parameter->purpose) ||
            (parameter->purpose == FOR_NUMBER && name_has(function->name, "del delete")))
            return true;
    return false;
}

struct shortlist find_releases(const struct api *api, const struct call *maker)
{
    const struct type *product = call_product_type(maker);
    struct shortlist list = {0};

    array_each(function, &api->functions) {
        uint32_t position = released_parameter(function, product);

        if (position == NONE || function->obstacle || !function->frees ||
            function == maker->function || !may_release(function) || deletes_part(function))
            continue;
        offer(&list, function,
              2 * (int)MIN(examples_with_order(maker->function, function), 3U) +
                  10 * function_releases(function) + (int)MIN(function->mentions.count, 3U) +
                  6 * name_has(function->name, "unref decref") +
                  kinship(function, maker->function) / 2 +
                  6 * (function->parameters[position].purpose == FOR_NEW_HANDLE) -
                  12 * (name_has(function->name, "write") !=
                        name_has(maker->function->name, "write")) -
                  4 * (int)function->parameter_count - (int)strlen(function->name) / 8);
    }
    if (!list.count && !product->target->is_const &&
        (maker->product == RETURNED ||
         maker->function->parameters[maker->product].purpose != FOR_HANDLE))
        offer(&list, &plain_free, 0);
    return list;
}
