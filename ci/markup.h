/* Text that stays text in XML, in HTML and in Markdown. */
#ifndef GIMLET_CI_MARKUP_H
#define GIMLET_CI_MARKUP_H

#include "common/base/buffer.h"

#define MARKUP_XML_CONTENT "&<>"
#define MARKUP_XML_ATTRIBUTE "&<>\"\n\t"
#define MARKUP_MARKDOWN "&<>\"\n\t\\`*_[]|~$@#!"

/* Appends printable text, with a character reference for each of the characters in `special`. */
void markup_append(struct buffer *out, struct bytes text, const char *special);
/* As markup_append(), and then empties `text`. */
void markup_flush(struct buffer *out, struct buffer *text, const char *special);

#endif
