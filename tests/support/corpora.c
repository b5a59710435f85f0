#include "support/corpora.h"

#define LOCAL "format: 1\nfolder: tiny\nversion: 1\n"

static const char stack_reader[] = "#include <stdint.h>\n"
                                   "int main(void)\n"
                                   "{\n"
                                   "    volatile unsigned sink = 0;\n"
                                   "    unsigned more = (uintptr_t)&sink / 16 % 4096;\n"
                                   "    for (unsigned i = 0; i < 30000 + more; i++)\n"
                                   "        sink += i;\n"
                                   "    return 0;\n"
                                   "}\n";

static void put(const char *place, const char *name, const char *text)
{
    scratch_file(arena_format(test_arena(), "%s/corpus/%s", place, name), text);
}

void put_label_corpus(const char *place)
{
    put(place, "tiny/tiny.c", stack_reader);
    for (const char *name = "abc"; *name; name++)
        put(place, arena_format(test_arena(), "packages/%c.recipe", *name),
            arena_format(test_arena(),
                         LOCAL "build:\n"
                               "    (cd ../corpus && test ! -e .broken-%c)\n"
                               "    $CC -o tiny tiny.c\n"
                               "workload run: build/tiny\n",
                         *name));
}

void put_sweep_corpus(const char *place)
{
    for (int i = 1; i <= 3; i++)
        put(place, arena_format(test_arena(), "tiny/k%d.c", i),
            arena_format(test_arena(), "int k = %d;\nint main(void) { return !k; }\n", i));
    put(place, "packages/suite.recipe", LOCAL "suite: cp \"$SOURCE\"/* .\n");
    put(place, "packages/app.recipe",
        LOCAL "build: $CC -o app k1.c\nworkload run: build/app\ntimed: run\n");
}

Run succeeded(Run run)
{
    REQUIRE(run.status == 0, "exit %d\nout: %s\nerr: %s", run.status, run.out, run.err);
    return run;
}
