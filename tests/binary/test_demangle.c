#include "support/support.h"

#include "binary/demangle.h"

static void symbols_become_short_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"strlen", "strlen"},
        {"_Znwm", "operator new"},
        {"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm",
         "std::basic_string::_M_append"},
        {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std::operator<<"},
        {"_ZN1AltERKS_", "A::operator<"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_Z", "_Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(demangle_shorten(test_arena(), demangle(test_arena(), cases[i][0])),
                            cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_become_short_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
