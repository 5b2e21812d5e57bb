#include "tests/unit/unit.h"

#include "ci/project/build/steps.h"
#include "ci/project/config_file.h"
#include "ci/project/seeds/conventions.h"
#include "ci/project/seeds/recorded.h"
#include "ci/project/tree/definitions.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"

static bool defines_f(const char *text)
{
    return text_defines(text_bytes(text), "f");
}

TEST(only_a_definition_that_others_can_link_to_counts)
{
    assert_true(defines_f("int f(int x) { return x; }"));
    assert_true(defines_f("namespace a {\nextern \"C\" int\nf(char *p) noexcept\n{\n}\n}"));
    assert_false(defines_f("int f(int); int main(void) { return f(1); }"));
    assert_false(defines_f("static int f(void) { return 0; }"));
    assert_false(defines_f("#define f(x) { x }\n/* int f() {} */"));
}

TEST(a_written_setting_reads_back)
{
    const char *value = " a; b # \"c\" \\ d";
    setting_array settings = {0};
    struct buffer text = {0};

    buffer_append_text(&text, "[gimlet]\n");
    config_append(&text, "test", "left out", true);
    config_append(&text, "build", value, false);
    assert_int_equal(config_parse(buffer_bytes(&text), "file", &settings, &(struct error){0}), 0);
    assert_int_equal(settings.count, 1);
    assert_string_equal(settings.items[0].key, "build");
    assert_string_equal(settings.items[0].value, value);
    settings_free(&settings);
    buffer_free(&text);
}

TEST(options_are_read_whatever_their_spacing)
{
    struct provisions provisions = {0};
    struct buffer dictionary = {0};

    provisions_parse_options(&provisions,
                             text_bytes("[libfuzzer]\r\n\tmax_len=9 \r\n# max_len = 1\r\n"
                                        "timeout = 7\r\ndetect_leaks = 0\r\ndict = a b.dict"),
                             &dictionary);
    assert_int_equal(provisions.max_size, 9);
    assert_int_equal(provisions.timeout_ms, 7000);
    assert_true(provisions.ignores_leaks);
    assert_string_equal(buffer_text(&dictionary), "a b.dict");
    buffer_free(&dictionary);
}

TEST(the_last_step_for_an_output_counts)
{
    struct buffer log = {0};
    struct steps steps = {0};

    build_log_write("/absent/src", (char *[]){"-DOLD", "-c", "a.c", NULL}, &log);
    build_log_write("/absent/src", (char *[]){"-D", "NEW", "-Wall", "-c", "a.c", NULL}, &log);
    build_log_write("/absent", (char *[]){"-E", "b.c", NULL}, &log);
    build_log_write("/absent", (char *[]){"src/a.o", "-lz", "-o", "tool", NULL}, &log);
    steps_parse(&steps, buffer_bytes(&log), "/absent");
    assert_int_equal(steps.compilations.count, 1);
    assert_string_equal(steps.compilations.items[0].output, "src/a.o");
    assert_int_equal(steps.compilations.items[0].flags.count, 1);
    assert_string_equal(steps.compilations.items[0].flags.items[0], "-DNEW");
    assert_int_equal(steps.linkings.count, 1);
    assert_true(linking_takes(&steps.linkings.items[0], &steps, "src/a.c"));
    steps_free(&steps);
    buffer_free(&log);
}

TEST(what_a_killed_step_has_left_is_removed)
{
    char root[] = "/tmp/gimlet-test-XXXXXX";
    static const char *const files[][2] = {
        {"done.o", "\177ELF"}, {"cut.o", ""}, {"tool", "\177ELF"}};
    struct buffer log = {0};
    struct steps steps = {0};

    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = path_join(root, files[i][0]);

        assert_int_equal(file_replace(path, NULL, text_bytes(files[i][1]), &(struct error){0}), 0);
        free(path);
    }
    build_log_write(root, (char *[]){"-c", "done.c", "cut.c", NULL}, &log);
    build_log_write(root, (char *[]){"done.o", "-o", "tool", NULL}, &log);
    steps_parse(&steps, buffer_bytes(&log), root);
    steps_remove_unfinished(&steps, root);
    assert_true(exists_below(root, "done.o"));
    assert_false(exists_below(root, "cut.o"));
    assert_false(exists_below(root, "tool"));
    folder_remove(root);
    steps_free(&steps);
    buffer_free(&log);
}

static void observe(struct observations *seen, uint32_t process, uint32_t watch, const char *text)
{
    array_push(&seen->all,
               {{SPY_BUFFER, process, watch, (uint32_t)strlen(text)}, text_bytes(text)});
}

TEST(an_inner_function_gives_seeds_only_to_a_test_that_passes_the_outer_by)
{
    static const char *const texts[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    struct sink sinks[] = {{.watch.function = "outer"}, {.watch.function = "inner"}};
    struct spy_watch watches[] = {sinks[0].watch, sinks[1].watch};
    char folder[] = "/tmp/gimlet-test-XXXXXX";
    struct seed_writer writer = {mkdtemp(folder), .most = MOST_SEEDS};
    struct observations seen = {0};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        observe(&seen, 1, 0, texts[i]);
    observe(&seen, 1, 1, "a fragment");
    observe(&seen, 2, 1, "a whole input");
    assert_int_equal(seeds_write_recorded(&writer, &(struct framing){.sinks = {sinks, 2, 2}},
                                          &(watch_array){watches, 2, 2}, &seen, &(string_array){0},
                                          &(struct error){0}),
                     0);
    assert_int_equal(writer.count, COUNT_OF(texts) + 1);
    folder_remove(folder);
    seed_writer_free(&writer);
    observations_free(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_definition_that_others_can_link_to_counts),
        cmocka_unit_test(a_written_setting_reads_back),
        cmocka_unit_test(options_are_read_whatever_their_spacing),
        cmocka_unit_test(the_last_step_for_an_output_counts),
        cmocka_unit_test(what_a_killed_step_has_left_is_removed),
        cmocka_unit_test(an_inner_function_gives_seeds_only_to_a_test_that_passes_the_outer_by),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
