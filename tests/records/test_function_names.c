#include "support/support.h"

#include "records/function_names.h"

static void symbols_and_whole_names_become_short_ones(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"strlen", "strlen"},
        {"_Znwm", "operator new"},
        {"_ZSt11_Hash_bytesPKvmm", "std::_Hash_bytes"},
        {"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm",
         "std::basic_string::_M_append"},
        {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std::operator<<"},
        {"_ZN1AltERKS_", "A::operator<"},
        {"_ZNK1AptEv", "A::operator->"},
        {"_ZN12_GLOBAL__N_14nameB5cxx11Ev", "name"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda#1}::operator()"},
        {"sort<int*, main()::<lambda(int, int)> >", "sort"},
        {"apply<&A::operator<, 2>", "apply"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_RNvNtCs1234_4core3fmt5write", "core::fmt::write"},
        {"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec::drop"},
        {"<&T as core::fmt::Display>::fmt", "&T::fmt"},
        {"<std::fs::File>::open::<&str>", "std::fs::File::open"},
        {"core::slice::<impl [T]>::sort_by<fn(u8) -> bool>", "core::slice::sort_by"},
        {"main.(*Tree).walk", "main.(*Tree).walk"},
        {"[no file]", "[no file]"},
        {"_Z", "_Z"},
        {"f<", "f"},
        {"<", "<"},
        {"<a<b>::c", "a::"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(name_shorten(test_arena(), name_demangle(test_arena(), cases[i][0])),
                            cases[i][1]);
    assert_string_equal(
        name_shorten_instance(test_arena(), "a::B<int>::f<a::C<std::string> >(int)"),
        "a::B<int>::f<C<string> >");
    static const char *const ends[][2] = {
        {"f", "f"},
        {"a::f", "a::f"},
        {"a::B<c::D>::f<int>", "B<c::D>::f<int>"},
        {"a::B::f::{{closure}}", "B::f::{{closure}}"},
        {"a::B::f::{lambda#1}::operator()", "B::f::{lambda#1}::operator()"}};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        assert_string_equal(name_drop_outer_scopes(ends[i][0]), ends[i][1]);
}

static void a_user_may_type_any_form_of_a_name(void **state)
{
    (void)state;
    const char *whole = name_demangle(test_arena(), "_ZN1a1B3sumINS_1CEEEvi");
    assert_string_equal(whole, "a::B::sum<a::C>(int)");
    static const char *const forms[] = {"sum",    "B::sum",         "a::B::sum",
                                        "sum<C>", "sum<a::C>(int)", "_ZN1a1B3sumINS_1CEEEvi"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        REQUIRE(name_matches(whole, forms[i]), "%s", forms[i]);
    static const char *const others[] = {"um", "B", "C", "sum<int>", "a::sum", ""};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REQUIRE(!name_matches(whole, others[i]), "%s", others[i]);
    assert_true(name_matches("<r::S as r::Walk>::go", "S::go"));
    assert_true(name_matches("<r::S as r::Walk>::go", "Walk::go"));
    assert_true(name_matches("__strchr_avx2", "strchr"));
    assert_false(name_matches("__strchrnul_avx2", "strchr"));
    assert_false(name_matches("__libc_malloc", "libc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_and_whole_names_become_short_ones),
        cmocka_unit_test(a_user_may_type_any_form_of_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
