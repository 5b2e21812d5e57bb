/* An archive of seeds. libarchive tells the format by the content, whatever the name. */
#include "tests/fuzz/harness.h"

#include "fuzzer/store/seed_archive.h"

static void fuzz(struct bytes input, struct error *error)
{
    char *path = "seeds.zip";
    struct input_files list = {0};

    put_file(path, input);
    require(seeds_list(&list, &(string_array){&path, 1, 1}, "campaign", error) == 0,
            "an archive that is no corpus is at least a seed itself");
    input_files_free(&list);
    folder_remove("campaign");
}
