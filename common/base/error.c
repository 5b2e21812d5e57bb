#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *error, const char *format, ...)
{
    /* The arguments may point into the old message. */
    struct error fresh;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void error_format_errno(struct error *error, const char *format, ...)
{
    int code = errno;
    char thing[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(thing, sizeof thing, format, arguments);
    va_end(arguments);
    error_format(error, "%s: %s%s", thing, strerror(code),
                 code == ENOSPC || code == EDQUOT
                     ? "\nThe disk is full. Free some space and run the same command again."
                     : "");
    errno = code;
}

void notice(const struct notices *notices, const char *format, ...)
{
    char text[4096];
    va_list arguments;

    if (!notices || !notices->say)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    notices->say(notices->context, text);
}
