/* The man page and the completions have each command and option that the help has. The completions
 * are typed into real shells, on a terminal. */
#include "install/installed.h"

#include <string.h>

#define COMMANDS "$(perfcast --help | awk '/^  / { print $1 }')"
#define EVERY_FORM                                                                                 \
    "{ printf '%s\\n' " COMMANDS "; echo train --from; echo train --flags; echo eval --flags; }"

typedef struct {
    const char *start, *settings;
} Shell;

/* In both, Ctrl-T puts all the completions on the line. */
static const Shell bash = {"bash --rcfile settings -i",
                           "source \"$prefix/share/bash-completion/completions/perfcast\"\n"
                           "set -o emacs; bind '\"\\C-t\": insert-completions'\n"};
static const Shell zsh = {"zsh -i", "fpath=($prefix/share/zsh/site-functions $fpath)\n"
                                    "autoload compinit; compinit -u -D; bindkey -e\n"
                                    "zle -C all complete-word _generic; bindkey '^T' all\n"
                                    "zstyle ':completion:all:*' completer _all_matches _complete\n"
                                    "zstyle ':completion:all:*' insert true\n"};

/* Types each line that `lines` prints, and gives them back as the shell has completed them. */
static const char *type_lines(const Shell *shell, const char *lines)
{
    scratch_file("settings", shell->settings);
    scratch_file(".zshrc", shell->settings);
    scratch_file(".zshenv", "skip_global_compinit=1\n");
    return must_run(arena_format(test_arena(),
                                 "export prefix HOME=$PWD ZDOTDIR=$PWD TERM=vt100 SHELL=/bin/sh\n"
                                 "{ %s | sed 's/$/\001echo >>typed /'; echo exit; } >keys\n"
                                 ": >typed; script -qec '%s' /dev/null <keys >screen; cat typed",
                                 lines, shell->start));
}

/* Each line of `wanted` has no word that the same line of `found` lacks. */
static void assert_covers(const char *found, const char *wanted)
{
    char *lines = arena_string(test_arena(), found), *needs = arena_string(test_arena(), wanted);
    while (*needs) {
        REQUIRE(lines, "too few lines: %s", found);
        const char *line = arena_format(test_arena(), " %s ", strsep(&lines, "\n"));
        for (char *words = strsep(&needs, "\n"); words;) {
            const char *word = strsep(&words, " ");
            REQUIRE(strstr(line, arena_format(test_arena(), " %s ", word)) ||
                        strstr(line, arena_format(test_arena(), " %s= ", word)),
                    "%s is not in:%s", word, line);
        }
    }
}

/* A line for each form of each command, with its options. */
static const char *all_options(void)
{
    static const char *options;
    if (!options)
        options = must_run(EVERY_FORM " | while read -r name form; do\n"
                                      "  perfcast $name --help $form | grep -o '^  -[-a-zA-Z0-9]*' "
                                      "| xargs\ndone");
    assert_contains(options, "--source-only");
    return options;
}

static void completes(const Shell *shell)
{
    scratch_file("some file.c", "");
    scratch_file("some-folder/empty", "");
    assert_covers(type_lines(shell, "{ printf 'perfcast \\024\\n'\n" EVERY_FORM
                                    " | sed 's/ --.*/& x/; s/.*/perfcast & -\024/'; }"),
                  arena_format(test_arena(), "%s%s", must_run("echo " COMMANDS), all_options()));
    assert_string_equal(type_lines(shell, "printf 'perfcast %b\\n' 'pre\\t--sou\\t' "
                                          "'explain --format sa\\t' 'diff --fail-on=sl\\t' "
                                          "'predict -O f\\t' 'predict some\\\\ \\t' "
                                          "'predict --function some-\\t' 'flags -p some\\tx' "
                                          "'predict a.c -- --sou\\t'"),
                        "perfcast predict --source-only\n"
                        "perfcast explain --format sarif\n"
                        "perfcast diff --fail-on=slower\n"
                        "perfcast predict -O fast\n"
                        "perfcast predict some file.c\n"
                        "perfcast predict --function some-\n"
                        "perfcast flags -p some-folder/x\n"
                        "perfcast predict a.c -- --sou\n");
}

static void bash_completes(void **state)
{
    (void)state;
    completes(&bash);
}

static void zsh_completes(void **state)
{
    (void)state;
    if (run_shell("command -v zsh").status != 0)
        skip_for("zsh", "this test needs zsh, which `scripts/setup --test` installs");
    completes(&zsh);
}

static void man_page_has_every_option(void **state)
{
    (void)state;
    const char *sections =
        must_run("sed 's/\\\\-/-/g' \"$prefix/share/man/man1/perfcast.1\" >page\n" EVERY_FORM
                 " | while read -r form; do\n"
                 "  sed -n \"/^.SS $form$/,/^.S[SH]/s/^.fB\\(-[-a-zA-Z0-9]*\\).*/\\1/p\" page | "
                 "xargs\ndone");
    assert_covers(sections, all_options());
    const char *page = read_text(scratch_path("page"));
    assert_contains(page, "perfcast " PERFCAST_VERSION);
    assert_contains(page, "(default: \\(ti/.cache/perfcast");
    assert_null(strchr(page, '@'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bash_completes),
        cmocka_unit_test(zsh_completes),
        cmocka_unit_test(man_page_has_every_option),
    };
    return cmocka_run_group_tests(tests, install_once, NULL);
}
