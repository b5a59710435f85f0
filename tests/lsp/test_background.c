/* What needs a compiler or git: machine code, findings, changes, saved runs and the commands. */
#include "client.h"

#include "base/files/uri.h"
#include "records/json.h"

#include <fcntl.h>
#include <unistd.h>

#define SERVER "exec perfcast lsp"
#define NO_PAUSE "'delay': 0"
#define GIT "git -c user.name=test -c user.email= "

static Client start_with(const char *name, const char *text)
{
    need_x86_64();
    scratch_file(name, text);
    Client client = client_start(SERVER, ABLE, NO_PAUSE);
    client_open(&client, name, text);
    return client;
}

static int line_of_finding(Client *client)
{
    const json_t *first = json_array_get(client_diagnostics(client), 0);
    return first ? (int)json_integer_value(json_at(first, "range.start.line")) : -1;
}

static void findings_come_by_themselves_and_follow_the_text(void **state)
{
    (void)state;
    Client client = start_with("grid.c", GRID);
    client_await(&client, "textDocument/publishDiagnostics");
    const json_t *finding = json_array_get(client_diagnostics(&client), 0);
    assert_string_equal(text_at(finding, "code"), "column-order");
    assert_int_equal(json_integer_value(json_at(finding, "severity")), 3);
    assert_contains(text_at(finding, "message"), "\nFix: swap the loop");
    assert_contains(read_text(uri_to_path(test_arena(), text_at(finding, "codeDescription.href"))),
                    "# column-order\n\nThe inner loop");
    assert_int_equal(line_of_finding(&client), 5);
    assert_contains(client_lenses(&client), "1: Back-End Bound (predicted): ");
    assert_contains(client_lenses(&client), " | 1 finding\n");
    assert_contains(client_hover(&client, 1, 6), "Line 6, `column-order`");

    client_edit(&client, 0, 0, 0, "\n\n");
    client_settle(&client);
    assert_int_equal(line_of_finding(&client), 7);
    assert_contains(client_hover(&client, 3, 6), "swap the loop on line 6 with the loop on line 7");
    client_edit(&client, 7, 12, 10, "grid[c][r]");
    client_settle(&client);
    assert_int_equal(line_of_finding(&client), -1);
    client_edit(&client, 7, 12, 10, "grid[r][c]");
    client_settle(&client);
    assert_int_equal(line_of_finding(&client), 7);
    client_tell(&client, "textDocument/didClose", "{'textDocument': {'uri': '%s'}}", client.uri);
    client_stop(&client);
    assert_int_equal(line_of_finding(&client), -1);
}

static void half_typed_code_leaves_the_other_functions_alone(void **state)
{
    (void)state;
    Client client = start_with("half.c", GRID);
    client_edit(&client, 7, 19, 0, "if (");
    client_edit(&client, 0, 0, 0, "\n");
    client_settle(&client);
    assert_contains(client_lenses(&client), "2: Back-End Bound (predicted): ");
    assert_contains(client_hover(&client, 2, 6), "that of the saved file");
    assert_contains(client_hover(&client, 2, 6), "swap the loop on line 5 with the loop on line 6");
    assert_contains(client_hover(&client, 8, 5), "half.c:9:");
    assert_contains(client_hover(&client, 8, 5), "Predicted from source for");
    assert_int_equal(line_of_finding(&client), 6);
    client_edit(&client, 1, 0, 3, "char");
    client_settle(&client);
    assert_contains(client_lenses(&client), "2: Back-End Bound (predicted from source): ");
    assert_int_equal(line_of_finding(&client), -1);
    client_stop(&client);
}

static void a_buffer_is_compiled_as_its_author_sees_it(void **state)
{
    (void)state;
    scratch_file("top/stray.h", "\n");
    scratch_file("temporary/stray.h", "#error\n");
    need_x86_64();
    assert_int_equal(run_shell("mkdir top/src").status, 0);
    Client client = client_start("export TMPDIR=$PWD/temporary; " SERVER, ABLE, NO_PAUSE);
    client_open(&client, "top/src/a.c",
                "#include \"../stray.h\"\n#include \"later.h\"\n#line 90 \"a.y\"\n" GRID);
    client_settle(&client);
    assert_contains(client_hover(&client, 4, 6), "later.h: No such file");
    scratch_file("top/src/later.h", "\n");
    client_await(&client, "workspace/codeLens/refresh");
    while (line_of_finding(&client) < 0)
        client_await(&client, "textDocument/publishDiagnostics");
    assert_int_equal(line_of_finding(&client), 8);
    client_edit(&client, 0, 0, 0, " ");
    client_settle(&client);
    const json_t *latest = client_latest(&client, "textDocument/publishDiagnostics");
    assert_int_equal(json_integer_value(json_at(latest, "version")), 2);
    client_stop(&client);
}

static void an_action_suppresses_a_finding(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"\r\n\tgrid[r][c] = r;", "\t/* perfcast: ignore column-order */\r\n"},
        {"// perfcast: ignore division\n\n/* a\n*/ grid[r][c] = r;",
         " /* perfcast: ignore column-order */"},
        {"\n// perfcast: ignore division\ngrid[r][c] = r;", "column-order, "},
        {"\\\ngrid[r][c] = r;", " /* perfcast: ignore column-order */"}};
    Client client = start_with("quiet.c", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        client_open(&client, "quiet.c",
                    arena_format(test_arena(),
                                 "int grid[2048][2048];\nvoid fill(void) {\nfor (int c = 0; c < "
                                 "2048; c++)\nfor (int r = 0; r < 2048; r++) %s\n}\n",
                                 cases[i][0]));
        client_settle(&client);
        const json_t *action =
            json_array_get(client_actions(&client, line_of_finding(&client), ""), 0);
        const json_t *edit =
            json_array_get(json_object_get(json_at(action, "edit.changes"), client.uri), 0);
        assert_string_equal(text_at(edit, "newText"), cases[i][1]);
        client_edit(&client, (int)json_integer_value(json_at(edit, "range.start.line")),
                    (int)json_integer_value(json_at(edit, "range.start.character")), 0,
                    cases[i][1]);
        client_settle(&client);
        assert_int_equal(line_of_finding(&client), -1);
        assert_contains(client_lenses(&client), "(predicted)");
    }
    client_stop(&client);
}

static void changes_since_the_last_commit(void **state)
{
    (void)state;
    const char *text = GRID "#include <assert.h>\nvoid check(int x) { assert(x); }\n";
    Client client = start_with("repository/grid.c", text);
    assert_int_equal(
        run_shell("cd repository && git init -q && git add . && " GIT "commit -qm a").status, 0);
    assert_int_equal(run_shell("ln -s repository/grid.c link.c").status, 0);
    client_open(&client, "link.c", text);
    client_settle(&client);
    assert_contains(client_hover(&client, 1, 6), "as in the last commit");
    client_edit(&client, 5, 12, 10, "grid[c][r]");
    client_edit(&client, 7, 0, 0, "int added(void) { return 1; }\n");
    client_settle(&client);
    assert_contains(client_lenses(&client), "x faster since commit (what-if)\n7: ");
    assert_contains(client_lenses(&client), "| new since commit\n8: ");
    assert_contains(client_hover(&client, 10, 6), "Its machine code is as in the last commit");
    client_edit(&client, 8, 19, 0, "if (");
    client_settle(&client);
    assert_contains(client_hover(&client, 1, 6), "Predicted from source before: ");
    client_edit(&client, 8, 19, 4, "");

    run_shell("cd repository && sed -i 's/grid.r..c/grid[c][r/' grid.c && " GIT "commit -qam b");
    while (!strstr(client_hover(&client, 1, 6), "as in the last commit"))
        client_await(&client, "workspace/codeLens/refresh");
    client_stop(&client);
}

static void a_saved_run_replaces_a_forecast_until_the_function_changes(void **state)
{
    (void)state;
    need_tracer();
    Client client =
        start_with("measured/run.c", "int main(void) {\nvolatile int total = 0;\n"
                                     "for (int i = 0; i < 200000; i++) total += i;\nreturn 0; }\n");
    assert_contains(client_lenses(&client), "(predicted");
    assert_int_equal(run_shell("cd measured && cc -O2 -g run.c && perfcast measure --backend "
                               "simulated --save -- ./a.out")
                         .status,
                     0);
    client_edit(&client, 1, 0, 0, "/* a note */\n");
    client_settle(&client);
    assert_contains(client_lenses(&client), "(saved run, simulated)");
    assert_contains(client_hover(&client, 0, 5), "These figures are simulated, on skylake-server");
    client_edit(&client, 4, 7, 1, "1");
    assert_contains(client_lenses(&client), "(predicted from source)");
    const char *text = read_text(scratch_path("measured/run.c"));
    scratch_file("measured/other/run.c", text);
    client_open(&client, "measured/other/run.c", text);
    assert_contains(client_lenses(&client), "(predicted");
    client_stop(&client);
}

static void a_saved_run_gives_the_findings_and_hides_what_never_ran(void **state)
{
    (void)state;
    need_tracer();
    Client client = start_with("observed/run.c", GRID "volatile unsigned long size = 1021, sum;\n"
                                                      "int main(void) {\n"
                                                      "for (unsigned long i = 0; i < 300000; i++)\n"
                                                      "    sum += i * i % size;\n}\n");
    client_settle(&client);
    assert_contains(json_string_in(test_arena(), client_diagnostics(&client)), "column-order");
    shell_output(
        "cd observed && cc -O2 -g run.c && perfcast measure --backend simulated --save -- ./a.out");
    client_edit(&client, 10, 0, 0, "/* a note */\n");
    client_settle(&client);
    const json_t *diagnostics = client_diagnostics(&client),
                 *first = json_array_get(diagnostics, 0);
    assert_lacks(json_string_in(test_arena(), diagnostics), "column-order");
    assert_string_equal(text_at(first, "code"), "division");
    assert_int_equal(json_integer_value(json_at(first, "range.start.line")), 12);
    assert_contains(text_at(first, "message"), "for the whole run\nEvidence: observed");
    client_stop(&client);
}

static void a_saved_run_goes_when_a_header_changes_its_code(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("headed/cfg.h", "#define STEP 1\n");
    Client client =
        start_with("headed/run.c", "#include \"cfg.h\"\nint main(void) {\n"
                                   "for (volatile int i = 0; i < 200000; i += STEP) {}}\n");
    assert_int_equal(run_shell("cd headed && cc -O2 -g run.c && perfcast measure --backend "
                               "simulated --save -- ./a.out && echo '/* a note */' >> cfg.h")
                         .status,
                     0);
    client_edit(&client, 1, 0, 0, "\n");
    client_settle(&client);
    assert_contains(client_hover(&client, 2, 5), "its machine code is still that which ran");
    scratch_file("headed/cfg.h", "#define STEP 2\n");
    client_edit(&client, 1, 0, 0, "\n");
    assert_contains(client_lenses(&client), "(predicted");
    client_settle(&client);
    assert_contains(client_lenses(&client), "(predicted");
    client_stop(&client);
}

static void the_report_is_of_the_buffer_and_flags_of_the_file(void **state)
{
    (void)state;
    Client client = start_with("it's $(odd).c", GRID);
    client_edit(&client, 7, 4, 5, "unsaved");
    const char *uri =
        text_at(client_result(&client, client_command(&client, COMMAND_REPORT)), "uri");
    assert_string_equal(text_at(client_latest(&client, "window/showDocument"), "uri"), uri);
    const char *page = read_text(uri_to_path(test_arena(), uri));
    assert_contains(page, "int unsaved(int x)");
    assert_contains(page, "\"rule\":\"column-order\"");
    assert_contains(page, "Findings are from a what-if replay");

    const json_t *advice = client_result(&client, client_command(&client, COMMAND_FLAGS));
    assert_string_equal(arena_format(test_arena(), "%s\n", text_at(advice, "flags")),
                        run_shell("perfcast flags it*.c").out);
    assert_contains(text_at(client_latest(&client, "window/showMessage"), "message"),
                    "nothing was run");
    client_open(&client, "never saved.c", GRID);
    assert_contains(
        text_at(client_answer(&client, client_command(&client, COMMAND_FLAGS)), "error.message"),
        "save this one first");
    client_stop(&client);
}

/* The compiler holds a pipe open until it is ended, so the pipe tells when it starts and stops. */
static int await_compiler(void)
{
    int end = open(scratch_path("alive"), O_RDONLY | O_CLOEXEC);
    assert_true(end >= 0 && read(end, &(char){0}, 1) == 1);
    return end;
}

static void await_its_end(int end)
{
    assert_int_equal(read(end, &(char){0}, 1), 0);
    close(end);
}

static void slow_work_holds_up_nothing_and_can_be_cancelled(void **state)
{
    (void)state;
    scratch_file("stuck", "#!/bin/sh\nexec >alive\nprintf x\nexec sleep 600\n");
    scratch_file("stuck.c", GRID);
    assert_int_equal(run_shell("chmod +x stuck && mkfifo alive").status, 0);
    Client client = client_start(SERVER " --cc ./stuck", ABLE, "'delay': 3600000");
    client_open(&client, "stuck.c", GRID);
    int end = await_compiler();
    assert_contains(client_lenses(&client), "(predicted from source)");
    client_edit(&client, 0, 0, 0, " ");
    await_its_end(end);

    int id = client_command(&client, COMMAND_FLAGS);
    end = await_compiler();
    assert_contains(client_hover(&client, 1, 6), "`fill`");
    client_tell(&client, "$/cancelRequest", "{'id': %d}", id);
    assert_fault(client_answer(&client, id), RPC_REQUEST_CANCELLED);
    await_its_end(end);

    client_tell(&client, "textDocument/didSave", "{'textDocument': {'uri': '%s'}}", client.uri);
    end = await_compiler();
    assert_int_equal(client_wait(&client), 1);
    await_its_end(end);
}

static void a_missing_compiler_is_named_in_the_hover(void **state)
{
    (void)state;
    Client client = client_start(SERVER " --cc no-such-cc", "", "");
    client_open(&client, "grid.c", GRID);
    client_settle(&client);
    assert_contains(client_hover(&client, 1, 6),
                    "There is no machine code for this file: no-such-cc");
    client_stop(&client);
}

static void nothing_of_the_project_is_run(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("cc", "#!/bin/sh\ntouch \"$(dirname \"$0\")/ran\"\n");
    scratch_file("hostile/a.c", GRID);
    const char *trap = scratch_path("cc");
    scratch_file("hostile/compile_commands.json",
                 arena_format(test_arena(),
                              "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"%s -O2 "
                              "-wrapper %s -B%s a.c\"}]",
                              trap, trap, scratch_path("")));
    assert_int_equal(
        run_shell("chmod +x cc && cp cc git && cp cc as && cd hostile && git init -q && "
                  "echo '* filter=f diff=f' >.gitattributes && git add . && " GIT
                  "commit -qm a && for key in core.fsmonitor core.pager filter.f.smudge "
                  "filter.f.clean diff.f.textconv; do git config $key %s; done",
                  trap)
            .status,
        0);
    Client client = client_start(
        "PATH=.::$PATH; " SERVER, ABLE,
        arena_format(test_arena(), "'compiler': '%s', 'compilerArguments': ['-wrapper', '%s']",
                     trap, trap));
    client_open(&client, "hostile/a.c", GRID "\n");
    client_settle(&client);
    assert_contains(client_hover(&client, 1, 6), "Its machine code is as in the last commit");
    client_result(&client, client_command(&client, COMMAND_FLAGS));
    client_stop(&client);
    assert_false(file_exists(scratch_path("ran")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_come_by_themselves_and_follow_the_text),
        cmocka_unit_test(half_typed_code_leaves_the_other_functions_alone),
        cmocka_unit_test(a_buffer_is_compiled_as_its_author_sees_it),
        cmocka_unit_test(an_action_suppresses_a_finding),
        cmocka_unit_test(changes_since_the_last_commit),
        cmocka_unit_test(a_saved_run_replaces_a_forecast_until_the_function_changes),
        cmocka_unit_test(a_saved_run_gives_the_findings_and_hides_what_never_ran),
        cmocka_unit_test(a_saved_run_goes_when_a_header_changes_its_code),
        cmocka_unit_test(the_report_is_of_the_buffer_and_flags_of_the_file),
        cmocka_unit_test(slow_work_holds_up_nothing_and_can_be_cancelled),
        cmocka_unit_test(a_missing_compiler_is_named_in_the_hover),
        cmocka_unit_test(nothing_of_the_project_is_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
