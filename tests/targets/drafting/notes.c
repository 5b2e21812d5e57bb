#include "notes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SAVED
#define SAVED "saved"
#endif

struct notes {
    char *text;
    size_t size;
};

notes *notes_new(void)
{
    return calloc(1, sizeof(notes));
}

void notes_free(notes *book)
{
    free(book->text);
    free(book);
}

int notes_parse(notes *book, const char *text, size_t length, unsigned flags)
{
    size_t pairs = 0;

    for (size_t i = 0; i < length; i++) {
        if (text[i] == '#' && !(flags & NOTES_FLAG_COMMENTS))
            return -1;
        if (text[i] == '\t' && flags & NOTES_FLAG_STRICT)
            return -1;
        if (text[i] == '=')
            pairs++;
    }
    if (!pairs)
        return -1;
    free(book->text);
    book->text = memcpy(malloc(length), text, length);
    book->size = length;
    return 0;
}

char *notes_format(const notes *book, enum notes_style style)
{
    char *out = malloc(book->size + 1), *at = out;

    for (size_t i = 0; i < book->size; i++) {
        if (style == NOTES_KEYS && book->text[i] == '=')
            break;
        if (style == NOTES_UPPER && islower((unsigned char)book->text[i]))
            *at++ = (char)toupper((unsigned char)book->text[i]);
        else if (book->text[i] != '\n')
            *at++ = book->text[i];
    }
    *at = '\0';
    return out;
}

int notes_checksum(const notes *book)
{
    int sum = book->text[0];

    for (size_t i = 1; i < book->size; i++)
        if (book->text[i] == '\n')
            sum ^= (int)i;
    return sum;
}

void notes_count_letters(const notes *book, int *totals)
{
    for (size_t i = 0; totals && i < book->size; i++)
        if (book->text[i] != ' ')
            totals[book->text[i] & 7]++;
}

int notes_save(const notes *book)
{
    FILE *file = fopen(SAVED, "w");

    for (size_t i = 0; file && i < book->size; i++)
        if (book->text[i] != '\n')
            fputc(book->text[i], file);
    return file ? fclose(file) : -1;
}

static int run(const char *command)
{
    return system(command);
}

static int (*volatile hook)(const char *) = run;

int notes_run_hook(const notes *book)
{
    return book->size > 3 ? hook("touch " SAVED) : 0;
}
