#include "tests/unit/unit.h"

#include "graph/cxx_names.h"

static void check(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

TEST(long_template_arguments_are_folded_and_short_ones_stay)
{
    check(cxx_name_shorten("parse"), "parse");
    check(cxx_name_shorten(""), "");
    check(cxx_name_shorten("read<unsigned char>"), "read<unsigned char>");
    check(cxx_name_shorten("fmt::write<char, fmt::basic_appender<char>, int>::run"),
          "fmt::write<...>::run");
    check(cxx_name_shorten("f<std::__cxx11::basic_string<char, std::char_traits<char>, "
                           "std::allocator<char> > >"),
          "f<std::string>");
}

TEST(operators_open_no_arguments)
{
    check(cxx_name_shorten("a<int>::operator<< <a_very_long_name_of_some_type>"),
          "a<int>::operator<< <...>");
    check(cxx_name_shorten("a::operator->"), "a::operator->");
    check(cxx_name_shorten("a>b<"), "a>b<");
}

TEST(symbols_are_demangled)
{
    check(cxx_name_of_symbol("_ZN3app5parseEPKhm"), "app::parse");
    check(cxx_name_of_symbol("i"), "i");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_template_arguments_are_folded_and_short_ones_stay),
        cmocka_unit_test(operators_open_no_arguments),
        cmocka_unit_test(symbols_are_demangled),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
