/*
 * ccache has three ways to look an object up. Its depend mode reads the file that -MD writes. Its
 * preprocessor mode hashes the output of -E. Its direct mode hashes the files that the line markers
 * of that output name. So under ccache, -E gives each file a line marker and a hash of its content.
 * Sources get the hash too, since the classifier reads what preprocessing drops.
 */
#include "gcc-plugin/dependencies.h"

#include "gcc-plugin/home.h"
#include "gcc-plugin/options.h"

extern "C" {
#include "classifier/model.h"
#include "common/base/text.h"
}

namespace
{

std::vector<std::string> files;
void (*print_file_change)(cpp_reader *, const line_map_ordinary *);

bool is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

void list_files(const plugin_name_args &plugin)
{
    char *model = model_path(options.model, home_of(plugin.full_name).c_str());

    files = {plugin.full_name};
    if (is_regular(model))
        files.emplace_back(model);
    free(model);
    for (int i = 0; i < plugin.argc; i++)
        if (plugin.argv[i].value && is_regular(plugin.argv[i].value))
            files.emplace_back(plugin.argv[i].value);
}

/* Returns 0 if it is unknown. */
long parent_of(const std::string &process)
{
    struct buffer status = {};
    struct error ignored;
    const char label[] = "\nPPid:";
    const size_t enough = 1024;

    file_read_start((process + "/status").c_str(), enough, &status, &ignored);

    const char *line = strstr(buffer_text(&status), label);
    long parent = line ? strtol(line + strlen(label), nullptr, 10) : 0;

    buffer_free(&status);
    return parent;
}

/* Between the two are GCC's driver and perhaps some scripts. */
bool runs_under_ccache()
{
    const int generations = 5;
    bool found = false;
    long ancestor = getppid();

    for (int i = 0; i < generations && ancestor && !found; i++) {
        std::string process = "/proc/" + std::to_string(ancestor);
        char *program = path_absolute((process + "/exe").c_str());

        found = text_ends_with(program, "ccache");
        free(program);
        ancestor = parent_of(process);
    }
    return found;
}

std::string quoted_hash(const char *path)
{
    struct buffer content = {};
    struct error ignored;
    char hash[HASH_NAME_SIZE];

    file_read(path, INT32_MAX, &content, &ignored);
    hash_name(content.data, content.size, hash);
    buffer_free(&content);
    return '"' + std::string(hash) + '"';
}

std::string line_marker(const std::string &path)
{
    std::string marker = "\n# 1 \"";

    for (char letter : path) {
        if (letter == '"' || letter == '\\')
            marker += '\\';
        marker += letter;
    }
    return marker + '"';
}

/* #ident is the one thing that GCC prints for others word for word. */
void print_ident(cpp_reader *reader, location_t location, const std::string &text)
{
    const cpp_string string = {static_cast<unsigned>(text.size()),
                               reinterpret_cast<const unsigned char *>(text.c_str())};

    cpp_get_callbacks(reader)->ident(reader, location, &string);
}

/* The marker that GCC prints next puts the lines right again. */
void on_file_change(cpp_reader *reader, const line_map_ordinary *map)
{
    static std::set<std::string> hashed;

    if (map && !map->sysp && is_regular(map->to_file) && hashed.insert(map->to_file).second) {
        print_ident(reader, map->start_location, quoted_hash(map->to_file));
        for (const std::string &file : files)
            print_ident(reader, map->start_location, quoted_hash(file.c_str()) + line_marker(file));
        files.clear();
    }
    print_file_change(reader, map);
}

void announce(void *, void *)
{
    if (!&parse_in || !parse_in)
        return;

    cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);

    if (flag_preprocess_only && callbacks->ident && callbacks->file_change && runs_under_ccache()) {
        print_file_change = callbacks->file_change;
        callbacks->file_change = on_file_change;
    }
    if (!flag_preprocess_only && cpp_get_options(parse_in)->deps.style != DEPS_NONE)
        for (const std::string &file : files)
            deps_add_dep(cpp_get_deps(parse_in), file.c_str());
}

} // namespace

void dependencies_register(const plugin_name_args &plugin)
{
    list_files(plugin);
    /* The one event that comes after the preprocessor is set up, also under -E. */
    register_callback(plugin.base_name, PLUGIN_PRAGMAS, announce, nullptr);
}
