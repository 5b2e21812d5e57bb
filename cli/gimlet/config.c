#include "cli/gimlet/config.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/config_file.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/tree/tree.h"
#include "cli/say.h"
#include "common/base/file.h"

/* Each of these replaces the others. */
static const char *const base_flags[] = {"--base", "--base-dir", "--base-without"};

static const struct flag *flag_for(const struct syntax *syntax, const char *key)
{
    static const char *const short_names[][2] = {{"seeds", "-i"}, {"output", "-o"}, {"jobs", "-j"}};
    char *name = string_format("-%s%s", strlen(key) > 1 ? "-" : "", key);
    const struct flag *flag = flags_find(syntax, name);

    for (size_t i = 0; i < COUNT_OF(short_names); i++)
        if (strcmp(key, short_names[i][0]) == 0)
            flag = flags_find(syntax, short_names[i][1]);
    free(name);
    if (!flag || strcmp(flag->name, "--repo") == 0)
        flags_refuse(syntax, "unknown option '%s'", key);
    return flag;
}

static bool is_overridden(const struct syntax *syntax, char **argv, const struct flag *flag)
{
    bool is_base = false, has_base = false;

    for (size_t i = 0; i < COUNT_OF(base_flags); i++) {
        is_base |= strcmp(flag->name, base_flags[i]) == 0;
        has_base |= flags_include(syntax, argv, base_flags[i]);
    }
    return flags_include(syntax, argv, flag->name) || (is_base && has_base) ||
           (strcmp(flag->name, "--program") == 0 && flags_include(syntax, argv, "--"));
}

/* The file comes with the repository, so it may not point Gimlet at the rest of the machine. */
static char *value_for(const struct syntax *syntax, const struct flag *flag,
                       const struct setting *setting, const char *root)
{
    if (strcmp(flag->name, "--base-dir") == 0)
        return *setting->value == '/' ? string_copy(setting->value)
                                      : path_join(root, setting->value);
    if (!path_fits(flag->name, "-i -o --dict --patch-log --base-without"))
        return string_copy(setting->value);

    char *path = config_path(root, setting->value);

    if (!path)
        flags_refuse(syntax, "%s = %s is not inside the tree; give such a path as a flag",
                     setting->key, setting->value);
    return path;
}

static void apply(const struct syntax *syntax, const struct flag *flag,
                  const struct setting *setting, const char *root, string_array *kept)
{
    if (flag->is_set && !config_boolean(setting->value, flag->is_set))
        flags_refuse(syntax, "%s takes true or false, not '%s'", setting->key, setting->value);
    if (flag->is_set)
        return;
    if (!setting->value)
        flags_refuse(syntax, "%s needs a value: %s", setting->key, flag->value);
    array_push(kept, value_for(syntax, flag, setting, root));
    flags_assign(syntax, flag, kept->items[kept->count - 1]);
}

void config_apply(const struct syntax *syntax, char **argv, const char *root, string_array *kept)
{
    char *path = path_join(root, CONFIG_FILE);
    struct syntax in_file = *syntax;
    setting_array settings = {0};
    struct error error;

    in_file.origin = path;
    if (file_exists(path) && config_read(path, &settings, &error) < 0)
        exit(say_error(&error));
    array_each(setting, &settings) {
        const struct flag *flag = flag_for(&in_file, setting->key);

        if (!is_overridden(syntax, argv, flag))
            apply(&in_file, flag, setting, root, kept);
    }
    settings_free(&settings);
    free(path);
}
