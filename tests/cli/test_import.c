#include "support/support.h"

#include <string.h>

#define DATA "'" PROJECT_ROOT "/tests/cli/data/import'"
#define SHARES "Retiring(%),Front-End Bound(%),Bad Speculation(%)"
/* The start of the CSV row of `blend`, which every fixture gives the same shares. */
#define BLEND "blend,0,0,imported,compiled,0.3500,0.1500,0.0500,0.4500,back_end,,"
#define PICK "\"pick<int, long>\",0,0,imported,compiled,0.1250,0.0250,0.3500,0.5000,back_end,,"

static const char *output_of(Run run)
{
    REQUIRE(run.status == 0 && (!*run.err || strstr(run.err, "perfcast: wrote ") == run.err), "%s",
            run.err);
    return run.out;
}

/* Keeps of each CSV row the fifteen cells that every result has. */
static Run first_columns(Run run)
{
    char *to = arena_string(test_arena(), run.out);
    const char *from = run.out;
    run.out = to;
    for (int commas = 0, quotes = 0; *from; from++) {
        quotes += *from == '"';
        if (quotes % 2 == 0)
            commas = *from == '\n' ? 0 : commas + (*from == ',');
        if (commas < 15)
            *to++ = *from;
    }
    *to = '\0';
    return run;
}

/* Imports a fixture after the shell command `filter` has changed it. */
static Run import_changed(const char *fixture, const char *filter)
{
    return first_columns(
        run_shell("(%s) <" DATA "/%s | perfcast import - --format csv", filter, fixture));
}

static Run import_text(const char *text)
{
    scratch_file("table.csv", text);
    return first_columns(run_shell("perfcast import table.csv --format csv"));
}

static void a_gui_export_folds_clones_by_their_cycles(void **state)
{
    (void)state;
    const char *csv = output_of(import_changed("gui.csv", "cat"));
    assert_contains(csv, "skipped\nblend.c," BLEND "5000000000,4000000000,\n," PICK
                         "1000000000,2000000000,\nbrief.c,brief,0,0,imported,compiled,0.4445,");
}

static void other_ways_to_save_it_give_the_same_result(void **state)
{
    (void)state;
    static const char *const filters[] = {
        "tr '\\t' ';'",
        "sed 's/\\t/\",\"/g; s/.*/\"&\"/'",
        "sed -E 's/,([0-9])/_\\1/g; s/([0-9])\\.([0-9])/\\1,\\2/g; s/_/./g; s/\\t/;/g'",
        "sed 's/,000/ 000/g; s/%/ %/g'",
        "sed \"s/,000/'000/g\"",
        "sed -E 's/,([0-9])/\\1/g; s/%//g'",
        "sed '1s/.*/\\U&/'",
        "printf '\\357\\273\\277'; sed 's/$/\\r/'",
        "iconv -t UTF-16",
        "tr '\\n' '\\r'",
        "sed 's/$/\\t/'; printf '\\t\\t\\n\\n'",
    };
    const char *clean = output_of(import_changed("gui.csv", "cat"));
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        assert_string_equal(output_of(import_changed("gui.csv", filters[i])), clean);
    const char *titled =
        output_of(import_changed("gui.csv", "printf '%s\\n' '\"Function, by time' 'C:\\'; cat"));
    assert_contains(titled, BLEND);
    assert_contains(output_of(import_changed("gui.csv", "printf 'a\\\\\\n\\n'; cat; echo cut")),
                    "<stdin>,cut,8,");
}

static void a_report_without_cycles_is_weighted_by_time(void **state)
{
    (void)state;
    const char *csv = output_of(import_changed("uarch.csv", "cat"));
    assert_contains(csv, "\n," BLEND ",,\n," PICK ",,\n");
    const char *no_back_end = "sed -E 's/,(Back-End Bound\\(%\\)|45.0|50.0),/,/'";
    assert_string_equal(output_of(import_changed("uarch.csv", no_back_end)), csv);
}

static void no_view_invents_a_figure(void **state)
{
    (void)state;
    const char *text = output_of(run_shell("perfcast import " DATA "/uarch.csv"));
    assert_contains(text, "  blend     61.5%       35%        15%        5%       45%");
    assert_contains(text, "imported from VTune's Top-Down columns. CPU: unknown.\n");
    assert_null(strstr(text, "imulated"));
    assert_null(strstr(text, "ycles"));
    assert_null(strstr(text, "status"));
    const json_t *root = parse_json(
        output_of(run_shell("perfcast import " DATA "/uarch.csv --format json --cpu 'Xeon 1'")));
    const json_t *blend = json_array_get(json_object_get(root, "functions"), 0);
    assert_string_equal(json_string_value(json_object_get(root, "cpu")), "Xeon 1");
    assert_string_equal(json_string_value(json_object_get(blend, "origin")), "imported");
    assert_null(json_object_get(root, "total"));
    assert_null(json_object_get(blend, "detailed_instructions"));
    assert_true(json_is_null(json_object_get(blend, "cycles")));
    assert_true(json_is_null(json_object_get(blend, "instructions")));
}

static void rows_without_weights_stay_apart(void **state)
{
    (void)state;
    const char *csv =
        output_of(import_text("Function," SHARES "\nblend,35,15,5\nblend.cold,1,2,3\n"));
    assert_contains(csv, BLEND ",,\n,blend.cold,");
    assert_contains(run_shell("perfcast import table.csv --format json").out, "\"weight\": null");
}

static void only_rows_of_one_function_fold(void **state)
{
    (void)state;
    const char *csv =
        output_of(import_text("Function,Module,Clockticks," SHARES
                              "\nblend,a,9,35,15,5\nblend,b,8,1,2,3\nblend.partial,a,7,1,2,3\n"));
    assert_contains(csv, BLEND ",9,\n,blend,");
    assert_contains(csv, ",8,\n,blend.partial,");
}

static void a_hybrid_report_gives_its_performance_cores(void **state)
{
    (void)state;
#define P "\tPerformance-core (P-core):"
#define E "\tEfficient-core (E-core):"
    const char *csv = output_of(import_text(
        "Function" E "Retiring(%)" E "Front-End Bound(%)" E "Bad Speculation(%)" E
        "Back-End Bound(%)" P "Retiring(%)" P "Front-End Bound(%)" P "Bad Speculation(%)\n"
        "blend\t70\t10\t10\t10\t35\t15\t5\nidle\t70\t10\t10\t10\t\t\t\n"));
    assert_contains(csv, BLEND);
    assert_contains(csv, "it has no value for Performance-core (P-core):Retiring(%)");
    assert_contains(run_shell("perfcast import table.csv").out, "for P-cores only");
}

static void event_counts_go_through_skylakes_formulas(void **state)
{
    (void)state;
    const char *csv = output_of(import_changed("events.csv", "cat"));
    assert_contains(csv, BLEND ",1000000,\n," PICK ",500000,\n");
    const char *smt =
        "sed 's/THREAD/&_ANY/; s/RECOVERY_CYCLES/&_ANY/; s/,1000000,/,2000000,/; s/25000$/50000/'";
    assert_contains(output_of(import_changed("events.csv", smt)), BLEND ",,\n");
    assert_contains(output_of(import_changed("events.csv", "sed s/,750,/,7500,/")), "add up to");
    assert_contains(output_of(import_changed("events.csv", "sed s/,750,/,,/")),
                    "no count of UOPS_ISSUED.ANY");
    assert_refused(import_changed("events.csv", "sed 's/(K)/(dozens)/'"),
                   "no count of UOPS_ISSUED");
    assert_refused(import_changed("events.csv", "sed s/CORE,/CORE:cmask=1,/"),
                   ":1: the table has no count of IDQ_UOPS_NOT_DELIVERED.CORE;");
}

static void perf_is_read_by_its_periods(void **state)
{
    (void)state;
    const char *csv = output_of(import_changed("perf.txt", "cat"));
    assert_contains(csv, BLEND ",1000000,\n," PICK ",500000,\n");
    const char *wide = "sed -E '/pick/s/ {6}([0-9]{5,6})/ \\100000000/g'";
    assert_contains(output_of(import_changed("perf.txt", wide)), PICK ",50000000000000,\n");
    assert_refused(import_changed("perf.txt", "sed -E '/^# Samples/!s/^(.{42}).{62}/\\1/'"),
                   "no Period column, and percentages of different events cannot be compared; run "
                   "`perf report --stdio --group --show-total-period");
    assert_refused(import_changed("perf.txt", "sed s/uops_issued.any/branches/"),
                   ":3: the events lack UOPS_ISSUED.ANY;");
    assert_refused(import_changed("perf.txt", "sed 's/ 1300000/        /'"),
                   ":9: the row does not");
}

static void a_plain_perf_report_gives_times_and_no_shares(void **state)
{
    (void)state;
    const char *csv = output_of(import_changed("perf_times.txt", "cat"));
    assert_contains(csv, "\n,blend,0,clock,app,0.600000,0.000000,1.200000,0.800000\n");
    assert_contains(csv,
                    "\n,clear_page_erms,0,clock,[kernel.kallsyms],0.150000,0.150000,0.300000,");
    assert_contains(csv, "\n,\"pick<int, long>\",0,clock,app,0.250000,");
    assert_string_equal(
        output_of(
            import_changed("perf_times.txt", "sed -E 's/([0-9])[.]([0-9]+%)/\\1,\\2/g; s/$/\\r/'")),
        csv);
    assert_contains(output_of(import_changed("perf_times.txt", "sed s/cpu-clock:pppH/cycles:P/")),
                    ",blend,0,clock,app,0.600000,0.000000,,");
    assert_refused(import_changed("perf_times.txt", "sed 's/25.00%/ many /g'"), "percentage");
    assert_refused(import_changed("perf_times.txt", "sed s/cpu-clock:pppH/page-faults/"), "perf");

    const char *import = "perfcast import " DATA "/perf_times.txt";
    assert_string_equal(
        output_of(run_shell("%s -o times.json && perfcast show times.json", import)),
        output_of(run_shell("%s", import)));
    assert_refused(run_shell("perfcast label times.json --source . --data data"), "shares");
}

static void perf_on_a_hybrid_cpu_gives_its_metrics(void **state)
{
    (void)state;
    const char *csv = output_of(import_text(
        "# Samples: 9 of event 'cpu_atom/cycles/'\n"
        "# Period  Symbol\n"
        "# ......  ......\n"
        "      77  [.] blend\n"
        "# Samples: 9 of events 'anon group { cpu_core/slots/, cpu_core/topdown-retiring/, "
        "cpu_core/topdown-bad-spec/, cpu_core/topdown-fe-bound/, cpu_core/topdown-be-bound/, "
        "cpu_core/int_misc.uop_dropping/ }'\n"
        "#             Period  Symbol\n"
        "# ..................  ......\n"
        "    100 35 3 17 45 2  [k] blend\n"));
    assert_contains(csv, BLEND ",,\n");
    assert_contains(csv, "cpu_atom/cycles/ gives no Top-Down shares");
}

static void perf_on_zen_gives_amds_shares(void **state)
{
    (void)state;
    const char *csv = output_of(import_text(
        "# Samples: 9 of events 'anon group { ex_ret_ops, de_src_op_disp.all, "
        "de_no_dispatch_per_slot.no_ops_from_frontend, de_no_dispatch_per_slot.backend_stalls }'\n"
        "#      Period  Symbol\n"
        "# ...........  ......\n"
        "  35 40 15 45  [.] blend\n"));
    assert_contains(csv, BLEND ",,\n");
}

static void unusable_rows_are_listed_with_the_reason(void **state)
{
    (void)state;
    const char *csv = output_of(import_text(
        "Function / Call Stack,Clockticks," SHARES ",Back-End Bound\n"
        "blend,10,35,15,5,45\n main,10,35,15,5,45\nhigh,1,60,50,0,0\nover,1,90,90,20,0.2\n"
        "low,1,10,10,10,10\ngap,1,n/a,1,1,1\ncut,1,35\nidle,0,35,15,5,45\nTotal,14,35,15,5,45\n"));
    static const char *const parts[] = {"so it is part of one above",
                                        "high,0,0,imported,compiled,0.5455,0.4545,",
                                        "add up to 200.2%",
                                        "add up to 40.0%",
                                        "'n/a' is not a valid value for Retiring(%)",
                                        "only 3 of 6 cells",
                                        "no samples",
                                        "is a total"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(csv, parts[i]);
    assert_contains(csv, BLEND ",10,\n");
}

static void a_group_before_the_headings_is_passed_over(void **state)
{
    (void)state;
#define TMA "Top-down Microarchitecture Analysis (TMA):"
    static const char *const prefixes[] = {TMA, "Performance-core (P-core):" TMA,
                                           TMA "Performance-core (P-core):"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *own = prefixes[i];
        assert_contains(output_of(import_text(arena_format(
                            test_arena(),
                            "Function,%sRetiring(%%),%sRetiring:Light Operations(%%),%sFront-End "
                            "Bound(%%),%sBad Speculation(%%)\n"
                            "blend,35,1,15,5\n",
                            own, own, own, own))),
                        BLEND);
    }
}

static void shares_that_do_not_add_up_are_scaled_and_marked(void **state)
{
    (void)state;
    const char *import = "perfcast import " DATA "/grouped.csv";
    const char *text = output_of(run_shell("%s", import));
    assert_contains(text, "[LIB]@tile_product ?");
    assert_contains(text, "(122% at worst)");
    assert_null(strstr(text, "pack_rows ?"));
    assert_null(strstr(text, "Skipped"));
    const char *csv =
        output_of(run_shell("%s -o saved.json && perfcast show saved.json --format csv", import));
    assert_contains(
        csv,
        ",scaled_from\n,[LIB]@tile_product,0,0,imported,compiled,0.4178,0.0105,0.0000,0.5717,");
    assert_contains(csv, ",1.1370\n");
}

static void a_long_table_is_saved_whole(void **state)
{
    (void)state;
    const json_t *root = parse_json(output_of(
        run_shell("(echo 'Function,%s'; seq -f f%%g,35,15,5 2001; echo cut) | perfcast import - "
                  "--format json",
                  SHARES)));
    const json_t *functions = json_object_get(root, "functions");
    assert_int_equal(json_array_size(functions), 2001);
    for (size_t i = 0; i < json_array_size(functions); i++)
        assert_string_equal(
            json_string_value(json_object_get(json_array_get(functions, i), "name")),
            arena_format(test_arena(), "f%zu", i + 1));
    assert_int_equal(json_array_size(json_object_get(root, "skipped")), 1);
}

static void an_ambiguous_number_is_never_guessed(void **state)
{
    (void)state;
#define HEAD "Function;Clockticks;Retiring;Front-End Bound;Bad Speculation"
    assert_refused(import_text(HEAD "\nblend;1.250;35;15;5\n"),
                   "table.csv:2: '1.250' under Clockticks could be 1.25 or 1250");
    assert_contains(output_of(import_text(HEAD "\nblend;1.250;35,0;15;5\n")), BLEND ",1250,");
    assert_contains(output_of(import_text(HEAD "\nblend;1,250;35.0;15;5\n")), BLEND ",1250,");
    assert_refused(import_text(HEAD "\nblend;1.250;35.0;15;5\n"),
                   "'1.250' is not a valid value for");
    assert_refused(import_text(HEAD "\nblend;9;0.35;0.15;0.05\n"),
                   ":2: the share 0.35 could be a fraction");
    assert_contains(output_of(import_text(HEAD ";Back-End Bound\nblend;9;0.35;0.15;0.05;0.45\n")),
                    BLEND);
    assert_refused(import_text("Function," SHARES "\nblend,35,0,15,0,5,0\n"),
                   ":2: the row has 7 cells");
}

static void what_cannot_be_imported_is_refused(void **state)
{
    (void)state;
    assert_refused(import_text("Function,CPU Time,Module\nblend,1.5,paint\n"),
                   "no Top-Down columns; run `vtune -collect uarch-exploration");
    assert_refused(import_text("Function,Retiring,Bad Speculation\n"), "no Front-End column");
    assert_refused(import_text("Module," SHARES "\n"), "no Function column");
    assert_refused(import_text("Function," SHARES "\n"), "no rows");
    assert_refused(import_text("Function," SHARES "\nf,0,0,0\n"), ":2: no row is usable");
    assert_refused(import_text("Function," SHARES "\n\"f,1,2,3\n"), ":2: a quote is never closed");
    assert_refused(import_text("hello\n"), "found no header");
    assert_refused(import_text("\n"), "empty");
    assert_refused(import_text("PERFILE2"), "perf report");
    assert_refused(import_text("PK\3\4\1\2"), "not a text file");
    assert_refused(run_shell("perfcast import"), "name one file");
    assert_refused(run_shell("perfcast import absent.csv"), "absent.csv");
}

static void a_saved_import_is_shown_again(void **state)
{
    (void)state;
    static const char *const formats[] = {"text", "json", "csv"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Run first = run_shell("perfcast import " DATA "/gui.csv --cpu X --format %s", formats[i]);
        Run again = run_shell("perfcast import " DATA "/gui.csv --cpu X --format json -o saved &&"
                              "perfcast show saved --format %s",
                              formats[i]);
        assert_string_equal(output_of(again), output_of(first));
    }
    scratch_file("saved",
                 "{\"schema\":1,\"cpu\":\"toy\",\"level\":\"O2\",\"functions\":[],\"skipped\":[]}");
    assert_refused(run_shell("perfcast import saved --cpu X"), "made for toy");
    assert_refused(run_shell("perfcast show saved --by line"), "a forecast has no costs");
}

static void the_name_of_the_output_chooses_its_format(void **state)
{
    (void)state;
    const char *import = "perfcast import " DATA "/gui.csv";
    assert_contains(output_of(run_shell("%s -o a.json && perfcast show a.json --top 1", import)),
                    "and 2 more, which --top 0 lists");
    assert_refused(run_shell("%s -o a.csv 2>/dev/null && perfcast show a.csv", import),
                   "own table or CSV");
    assert_contains(read_text(scratch_path("a.csv")), BLEND);
    assert_refused(
        run_shell("%s -o a.json 2>/dev/null --format=text && perfcast show a.json", import),
        "save results with `--format json");
    assert_refused(run_shell("%s --by line --sort inclusive", import), "functions, not lines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gui_export_folds_clones_by_their_cycles),
        cmocka_unit_test(other_ways_to_save_it_give_the_same_result),
        cmocka_unit_test(a_report_without_cycles_is_weighted_by_time),
        cmocka_unit_test(no_view_invents_a_figure),
        cmocka_unit_test(rows_without_weights_stay_apart),
        cmocka_unit_test(only_rows_of_one_function_fold),
        cmocka_unit_test(a_hybrid_report_gives_its_performance_cores),
        cmocka_unit_test(event_counts_go_through_skylakes_formulas),
        cmocka_unit_test(perf_is_read_by_its_periods),
        cmocka_unit_test(a_plain_perf_report_gives_times_and_no_shares),
        cmocka_unit_test(perf_on_a_hybrid_cpu_gives_its_metrics),
        cmocka_unit_test(perf_on_zen_gives_amds_shares),
        cmocka_unit_test(unusable_rows_are_listed_with_the_reason),
        cmocka_unit_test(a_group_before_the_headings_is_passed_over),
        cmocka_unit_test(shares_that_do_not_add_up_are_scaled_and_marked),
        cmocka_unit_test(a_long_table_is_saved_whole),
        cmocka_unit_test(an_ambiguous_number_is_never_guessed),
        cmocka_unit_test(what_cannot_be_imported_is_refused),
        cmocka_unit_test(a_saved_import_is_shown_again),
        cmocka_unit_test(the_name_of_the_output_chooses_its_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
