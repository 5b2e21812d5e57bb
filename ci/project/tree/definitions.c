#include "ci/project/tree/definitions.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"
#include "common/csource/lexer.h"
#include "patchmap/diff/paths.h"

struct scan {
    struct lexer lexer;
    struct lexeme current;
};

static void advance(struct scan *scan)
{
    bool in_directive = false;

    do {
        scan->current = lexer_next(&scan->lexer);
        if (scan->current.starts_line)
            in_directive = scan->current.kind == '#';
    } while (in_directive && scan->current.kind != LEX_END);
}

static bool is_at(const struct scan *scan, const char *word)
{
    return scan->current.size == strlen(word) &&
           memcmp(scan->lexer.text.data + scan->current.offset, word, scan->current.size) == 0;
}

/* From an opening bracket to its partner. A brace in the first column ends any function, even one
 * whose #if arms leave its braces unbalanced. */
static void skip_brackets(struct scan *scan, uint8_t opening, uint8_t closing)
{
    for (uint32_t depth = 1; depth && scan->current.kind != LEX_END;) {
        advance(scan);
        depth += scan->current.kind == opening;
        depth -= scan->current.kind == closing;
        if (closing == '}' && scan->current.kind == '}' && scan->current.position.column == 1)
            return;
    }
}

/* `scan` is at the name. */
static bool starts_definition(struct scan scan, bool is_extern)
{
    advance(&scan);
    if (scan.current.kind != '(')
        return scan.current.kind == '=' ||
               (!is_extern && scan.current.kind && strchr("[;,", scan.current.kind));
    for (; scan.current.kind != LEX_END && !strchr("{;,=", scan.current.kind); advance(&scan))
        if (scan.current.kind == '(')
            skip_brackets(&scan, '(', ')');
    return scan.current.kind == '{';
}

bool text_defines(struct bytes text, const char *name)
{
    struct scan scan = {.lexer.text = text};
    bool is_private = false, is_extern = false, opens_scope = false;

    if (!memmem(text.data, text.size, name, strlen(name)))
        return false;
    for (advance(&scan); scan.current.kind != LEX_END; advance(&scan)) {
        if (is_at(&scan, name) && !is_private && starts_definition(scan, is_extern))
            return true;
        is_private |= is_at(&scan, "static") || is_at(&scan, "typedef");
        is_extern |= is_at(&scan, "extern");
        opens_scope |= is_at(&scan, "namespace") || (is_extern && scan.current.kind == LEX_STRING);
        opens_scope &= scan.current.kind != '(' && scan.current.kind != '=';
        if (scan.current.kind == '(')
            skip_brackets(&scan, '(', ')');
        else if (scan.current.kind == '{' && !opens_scope)
            skip_brackets(&scan, '{', '}');
        if (scan.current.kind && strchr(";{}", scan.current.kind))
            is_private = is_extern = opens_scope = false;
    }
    return false;
}

static void find_harnesses(const struct tree *tree, bool vendored, string_array *sources)
{
    struct buffer text = {0};

    array_each(path, &tree->files)
        if (path_is_unit(*path) && **path != '.' && path_is_vendored(*path) == vendored &&
            source_read(tree->root, *path, &text) &&
            text_defines(buffer_bytes(&text), HARNESS_FUNCTION))
            array_push(sources, string_copy(*path));
    buffer_free(&text);
}

void tree_find_harnesses(const struct tree *tree, string_array *sources)
{
    find_harnesses(tree, false, sources);
    if (!sources->count)
        find_harnesses(tree, true, sources);
}
