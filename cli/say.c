#include "cli/say.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/base/text.h"

static void (*before_message)(void);

void say_before(void (*erase)(void))
{
    before_message = erase;
}

void say(const char *format, ...)
{
    char text[8192];
    va_list arguments;
    struct buffer out = {0};

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (struct bytes rest = text_bytes(text), line; text_next_line(&rest, &line);) {
        buffer_append_text(&out, out.size ? "        " : "gimlet: ");
        text_append_printable(&out, line);
        buffer_append_byte(&out, '\n');
    }
    if (before_message)
        before_message();
    fputs(buffer_text(&out), stderr);
    buffer_free(&out);
}

int say_error(const struct error *error)
{
    say("%s", error->message);
    return EXIT_TROUBLE;
}

static void say_notice(void *context, const char *text)
{
    (void)context;
    say("%s", text);
}

const struct notices say_notices = {say_notice, NULL};

static void out_of_memory(void)
{
    fputs("gimlet: out of memory\n", stderr);
    _exit(EXIT_TROUBLE);
}

void say_init(void)
{
    memory_on_exhaustion(out_of_memory);
}
