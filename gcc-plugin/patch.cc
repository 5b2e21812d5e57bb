#include "gcc-plugin/patch.h"

#include "gcc-plugin/names.h"
#include "gcc-plugin/places.h"

extern "C" {
#include "common/base/text.h"
#include "common/formats/saved_patch.h"
}

namespace
{

const char *patch_path;
saved_patch patch;

} // namespace

void patch_load(const char *path)
{
    struct error problem;
    buffer text = {};
    int status = file_read(path, SAVED_PATCH_LIMIT, &text, &problem);

    text_decode(&text);
    if (status < 0 || saved_patch_parse(&patch, buffer_bytes(&text), &problem) < 0)
        error("gimlet: %<-fplugin-arg-gimlet-patch=%s%>: %s", path, problem.message);
    buffer_free(&text);
    patch_path = path;
}

bool patch_is_given()
{
    return patch_path != nullptr;
}

bool patch_touches(tree function)
{
    const char *file = DECL_SOURCE_FILE(function);

    return patch_path && file &&
           saved_patch_names(&patch, source_path(file).c_str(), source_name(function).c_str());
}

void mark_patched_blocks(subject &subject)
{
    index_array blocks = {};

    if (!saved_patch_match(&patch, &subject.map, &subject.record(), &blocks))
        warning_at(DECL_SOURCE_LOCATION(subject.fn->decl), 0,
                   "gimlet: the patch map %qs was made for another version of this file, so %qD is "
                   "not marked; make it again with %<gimlet patch -o%>",
                   patch_path, subject.fn->decl);
    array_each(block, &blocks)
        subject.map.blocks.items[*block].flags |= BLOCK_PATCHED;
    array_free(&blocks);
}
