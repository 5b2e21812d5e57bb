/* Parses a document with its DTD, and writes it out again. Reads no file and no URL. */
#include <stddef.h>
#include <stdint.h>

#include <libxml/parser.h>
#include <libxml/tree.h>

static void ignore(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static xmlParserInputPtr refuse(const char *url, const char *id, xmlParserCtxtPtr context)
{
    (void)url, (void)id, (void)context;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    xmlSetGenericErrorFunc(NULL, ignore);
    xmlSetExternalEntityLoader(refuse);

    xmlDocPtr document = xmlReadMemory((const char *)data, (int)size, "input.xml", NULL,
                                       XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_DTDVALID);
    xmlChar *text = NULL;
    int length;

    if (document)
        xmlDocDumpMemory(document, &text, &length);
    xmlFree(text);
    xmlFreeDoc(document);
    xmlResetLastError();
    return 0;
}
