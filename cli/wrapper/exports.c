#include "cli/wrapper/exports.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Takes the linker's words in turn. `is_value` carries over from an option to its value. */
static bool hides(const char *word, bool *is_value)
{
    static const char *const options[] = {"version-script", "exclude-libs"};
    const char *name = word + strspn(word, "-");
    bool was_value = *is_value;

    *is_value = false;
    for (size_t i = 0; i < COUNT_OF(options) && !was_value && name > word; i++) {
        if (text_starts_with(name, options[i])) {
            *is_value = !name[strlen(options[i])];
            return true;
        }
    }
    return was_value;
}

/* Returns what is left of "-Wl,WORD,...", or NULL. */
static char *filter_list(char *argument, bool *is_value)
{
    struct buffer kept = {0};
    char *rest = argument + strlen("-Wl,");

    for (const char *word; (word = strsep(&rest, ","));)
        if (!hides(word, is_value))
            buffer_printf(&kept, "%s,%s", kept.size ? "" : "-Wl", word);
    free(argument);
    return (char *)kept.data;
}

void exports_unhide(string_array *arguments)
{
    char **words = arguments->items;
    uint32_t count = 0;
    bool is_value = false;

    for (uint32_t i = 0; i < arguments->count; i++) {
        if (strcmp(words[i], "-Xlinker") == 0 && i + 1 < arguments->count &&
            hides(words[i + 1], &is_value)) {
            free(words[i]);
            free(words[++i]);
            continue;
        }

        char *kept =
            text_starts_with(words[i], "-Wl,") ? filter_list(words[i], &is_value) : words[i];

        if (kept)
            words[count++] = kept;
    }
    arguments->count = count;
}
