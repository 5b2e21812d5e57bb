#include "ci/kept_draft.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/json.h"
#include "patchmap/diff/change.h"

#define NOTE_ENDING ".json"

enum {
    NOTE_FORMAT = 1
};

static uint64_t add_file(uint64_t hash, const char *path)
{
    struct buffer text = {0};

    file_read(path, SOURCE_LIMIT, &text, &(struct error){0});
    hash = hash_combine(hash, hash_bytes(text.data, text.size));
    buffer_free(&text);
    return hash;
}

static json_t *describe_setting(struct project *project, const char *source)
{
    uint64_t hash = add_file(0, source);

    array_each(header, &project_library(project)->headers)
        hash = add_file(hash, *header);
    array_each(file, &project->change->files)
        if (path_is_source(file->path))
            hash = hash_combine(hash, hash_text(file->path));
    return json_sprintf("%016" PRIx64, hash);
}

static const char *marked_function(const struct trial *trial, const struct mark *mark)
{
    const struct map *map = &trial->head.target->program.map;

    return map_text(map, map_function_of(map, mark->block)->symbol);
}

static bool was_made_for(const struct trial *trial, const json_t *functions)
{
    array_each(mark, &trial->marks.list)
        if (!json_object_get(functions, marked_function(trial, mark)))
            return false;
    return trial->marks.list.count;
}

bool kept_draft_open(struct trial *trial, const struct ci_options *options, struct project *project,
                     const char *source)
{
    struct error ignored;
    char *path = string_format("%s" NOTE_ENDING, source);
    json_t *note = json_load_versioned(path, "a draft's note", NOTE_FORMAT, &ignored);
    json_t *setting = describe_setting(project, source);
    const struct project_program *program = json_equal(setting, json_object_get(note, "setting"))
                                                ? project_add_draft(project, source, &ignored)
                                                : NULL;
    bool serves = program && trial_open(trial, options, project, program, &ignored) == 0 &&
                  was_made_for(trial, json_object_get(note, "functions"));

    if (program && !serves) {
        trial_close(trial);
        *trial = (struct trial){0};
        project_drop_draft(project);
    }
    json_decref(setting);
    json_decref(note);
    free(path);
    return serves;
}

int kept_draft_note(const struct trial *trial, struct error *error)
{
    const char *source = trial->program->source;
    char *path = string_format("%s" NOTE_ENDING, source);
    json_t *functions = json_object();

    array_each(mark, &trial->marks.list)
        json_object_set_new(functions, marked_function(trial, mark), json_true());

    int status =
        json_save(path, NULL,
                  json_pack("{s:i, s:o, s:o}", "format", NOTE_FORMAT, "setting",
                            describe_setting(trial->project, source), "functions", functions),
                  error);

    free(path);
    return status;
}
