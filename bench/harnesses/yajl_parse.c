/* Parses a JSON text as a stream, with any error message, and then into a tree. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "yajl/yajl_parse.h"
#include "yajl/yajl_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    char *text = strndup((const char *)data, size);

    yajl_config(parser, yajl_allow_comments, 1);
    if (yajl_parse(parser, data, size) != yajl_status_ok ||
        yajl_complete_parse(parser) != yajl_status_ok)
        yajl_free_error(parser, yajl_get_error(parser, 1, data, size));
    yajl_free(parser);
    yajl_tree_free(yajl_tree_parse(text, NULL, 0));
    free(text);
    return 0;
}
