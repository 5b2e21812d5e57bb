/* Seeds that come in an archive, as OSS-Fuzz's NAME_seed_corpus.zip. */
#ifndef GIMLET_FUZZER_STORE_SEED_ARCHIVE_H
#define GIMLET_FUZZER_STORE_SEED_ARCHIVE_H

#include "fuzzer/exec/input_files.h"

/*
 * As input_files_add_all(), but a zip or tar file among `paths` gives its members, which are
 * unpacked below the campaign's folder. Unless its name says that it is a corpus, it is also a seed
 * itself, since the program may be one that reads archives.
 */
int seeds_list(struct input_files *list, const string_array *paths, const char *campaign_folder,
               struct error *error);

#endif
