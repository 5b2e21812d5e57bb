/* Makes libxml2 quiet, and keeps it from loading anything that an input names. */
#ifndef GIMLET_BENCH_LIBXML2_SET_UP_H
#define GIMLET_BENCH_LIBXML2_SET_UP_H

#include <libxml/parser.h>

static void ignore_error(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

static xmlParserInputPtr load_nothing(const char *url, const char *id, xmlParserCtxtPtr context)
{
    (void)url;
    (void)id;
    (void)context;
    return NULL;
}

static void set_up(void)
{
    xmlInitParser();
    xmlSetGenericErrorFunc(NULL, ignore_error);
    xmlSetExternalEntityLoader(load_nothing);
}

#endif
