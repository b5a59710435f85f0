#include "support/support.h"

#include "pipeline/host_cpu.h"

#include <stdlib.h>

static void signatures_name_their_cores(void **state)
{
    (void)state;
    static const struct {
        const char *vendor;
        uint32_t signature;
        HostCore core;
        const char *name, *table;
    } cases[] = {
        {"GenuineIntel", 0x000506E3, HOST_SKYLAKE, "Intel Skylake", "skylake-client"},
        {"GenuineIntel", 0x00050657, HOST_SKYLAKE, "Cascade Lake", "skylake-server"},
        {"GenuineIntel", 0x000606A6, HOST_SUNNY_COVE, "Intel Ice Lake", "none"},
        {"GenuineIntel", 0x000806F8, HOST_GOLDEN_COVE, "Sapphire Rapids", "golden-cove"},
        {"GenuineIntel", 0x000C06C0, HOST_LION_COVE, "Panther Lake", "none"},
        {"GenuineIntel", 0x00300F10, HOST_COYOTE_COVE, "Nova Lake", "none"},
        {"AuthenticAMD", 0x00BD0F00, HOST_ZEN_5, "AMD Zen 5", "zen5"},
        {"AuthenticAMD", 0x00BD0F80, HOST_OTHER, "family 26 model 216", "none"},
        {"GenuineIntel", 0x000B06E0, HOST_OTHER, "GenuineIntel family 6 model 190", "none"},
        {"GenuineIntel", 0x00000600, HOST_OTHER, "GenuineIntel family 6 model 0", "none"},
        {"AuthenticAMD", 0x00A00F11, HOST_OTHER, "AMD Zen 3", "zen3"},
        {"AuthenticAMD", 0x00A10F11, HOST_ZEN_4, "AMD Zen 4", "zen4"},
        {"AuthenticAMD", 0x00A20F10, HOST_OTHER, "AMD Zen 3", "zen3"},
        {"AuthenticAMD", 0x00A60F12, HOST_ZEN_4, "AMD Zen 4", "zen4"},
        {"AuthenticAMD", 0x00B00F21, HOST_ZEN_5, "AMD Zen 5", "zen5"},
        {"AuthenticAMD", 0x00B50F00, HOST_OTHER, "family 26 model 80", "none"},
        {"CentaurHauls", 0x000506E3, HOST_OTHER, "CentaurHauls", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Host host = host_identify(cases[i].vendor, cases[i].signature);
        assert_contains(host.name, cases[i].name);
        assert_int_equal(host.core, cases[i].core);
        assert_string_equal(host.table ? host.table : "none", cases[i].table);
    }
}

static const char *cpu_info(const char *field)
{
    return run_shell("awk -F'\\t*: ' '$1 == \"%s\" { printf $2; exit }' /proc/cpuinfo", field).out;
}

static void detection_agrees_with_the_kernel(void **state)
{
    (void)state;
    need_x86_64();
    uint32_t family = atoi(cpu_info("cpu family")), model = atoi(cpu_info("model"));
    uint32_t base = family < 15 ? family : 15;
    uint32_t signature = (family - base) << 20 | model >> 4 << 16 | base << 8 | (model & 15) << 4;
    assert_string_equal(host_detect().name, host_identify(cpu_info("vendor_id"), signature).name);
}

static void the_hosts_table_is_chosen_or_missed(void **state)
{
    (void)state;
    Error error;
    Host skylake = host_identify("GenuineIntel", 0x506E3);
    Host haswell = host_identify("GenuineIntel", 0x306C3);
    assert_string_equal(cpu_name(host_choose_cpu(test_arena(), &skylake, "host", &error)),
                        "skylake-client");
    assert_non_null(host_choose_cpu(test_arena(), &haswell, "skylake-server", &error));
    assert_null(host_choose_cpu(test_arena(), &haswell, "host", &error));
    assert_contains(error_line(&error).text, "family 6 model 60; make one with");
    assert_contains(error_line(&error).text, "choose from: skylake-server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signatures_name_their_cores),
        cmocka_unit_test(detection_agrees_with_the_kernel),
        cmocka_unit_test(the_hosts_table_is_chosen_or_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
