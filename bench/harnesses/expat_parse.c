/* Parses a document with namespaces, in two pieces, with the usual handlers set. */
#include <stddef.h>
#include <stdint.h>

#include "expat.h"

static void on_start(void *count, const XML_Char *name, const XML_Char **attributes)
{
    *(size_t *)count += (size_t)(name[0] + (attributes[0] != NULL));
}

static void on_name(void *count, const XML_Char *name)
{
    *(size_t *)count += (size_t)name[0];
}

static void on_text(void *count, const XML_Char *text, int size)
{
    *(size_t *)count += size ? (size_t)text[size - 1] : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    XML_Parser parser = XML_ParserCreateNS(NULL, '|');
    size_t count = 0, half = size / 2;

    XML_SetHashSalt(parser, 1);
    XML_SetUserData(parser, &count);
    XML_SetElementHandler(parser, on_start, on_name);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetCommentHandler(parser, on_name);
    if (XML_Parse(parser, (const char *)data, (int)half, XML_FALSE) == XML_STATUS_OK)
        XML_Parse(parser, (const char *)data + half, (int)(size - half), XML_TRUE);
    XML_ParserFree(parser);
    return 0;
}
