#include "ci/markup.h"

#include <ctype.h>
#include <string.h>

#include "common/base/text.h"

void markup_append(struct buffer *out, struct bytes text, const char *special)
{
    struct buffer printable = {0};

    text_append_printable(&printable, text);
    for (const uint8_t *at = printable.data; *at; at++) {
        /* Inside a name, an underscore means nothing even to Markdown. */
        bool is_in_name = *at == '_' && at > printable.data && isalnum(at[-1]) && isalnum(at[1]);

        if (!strchr(special, *at) || is_in_name)
            buffer_append_byte(out, *at);
        else if (*at == '&' || *at == '<' || *at == '>')
            buffer_append_text(out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
        else
            buffer_printf(out, "&#%d;", *at);
    }
    buffer_free(&printable);
}

void markup_flush(struct buffer *out, struct buffer *text, const char *special)
{
    markup_append(out, buffer_bytes(text), special);
    buffer_clear(text);
}
