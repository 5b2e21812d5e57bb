#include "harness/api.h"

#include <stdlib.h>

#include "common/base/text.h"

int api_read(struct api *api, struct workshop *workshop, struct error *error)
{
    *api = (struct api){0};
    if (api_read_declarations(api, workshop, error) < 0)
        return -1;
    api_guess_purposes(api);
    if (api_measure_reach(api, workshop, error) < 0)
        return -1;
    api_read_examples(api, workshop);
    return 0;
}

void api_free(struct api *api)
{
    array_each(function, &api->functions) {
        parameters_each(parameter, function)
            array_free(&parameter->choices);
        free(function->obstacle);
        array_free(&function->reach);
        array_free(&function->mentions);
    }
    array_free(&api->functions);
    array_free(&api->macros);
    table_free(&api->by_key);
    free(api->is_changed);
    target_close(api->survey);
    types_free(&api->types);
}

void append_declaration(struct buffer *out, const struct type *type, const char *name)
{
    const char *spelling = type->spelling ?: "...";

    buffer_printf(out, "%s%s%s", spelling, *name && !text_ends_with(spelling, "*") ? " " : "",
                  name);
}

void function_signature(const struct function *function, struct buffer *out)
{
    append_declaration(out, function->type->target, function->name);
    buffer_append_text(out, function->parameter_count ? "(" : "(void");
    parameters_each(parameter, function) {
        buffer_append_text(out, parameter == function->parameters ? "" : ", ");
        append_declaration(out, parameter->type, parameter->name);
    }
    buffer_append_text(out, function->type->is_variadic ? ", ...)" : ")");
}
