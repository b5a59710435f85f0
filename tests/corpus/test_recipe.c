#include "corpus/recipe.h"
#include "support/support.h"

#include <string.h>

#define SHA "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define HEAD "format: 1\nfolder: here\nversion: 1\n"
#define TAIL "build: true\nworkload one: build/one\n"

static bool load(const char *text, RecipeList *recipes, Error *error)
{
    scratch_file("corpus/packages/tiny.recipe", text);
    return recipes_load(test_arena(), scratch_path("corpus"), recipes, error);
}

static void test_reads_every_key(void **state)
{
    (void)state;
    RecipeList recipes = {0};
    Error error;
    assert_ok(load("\xef\xbb\xbf# A note\r\nformat: 1\r\npackage: libtiny\r\nversion: 1:2.0-3\r\n"
                   "tarball: libtiny_2.0.orig.tar.gz\nsha256: " SHA "\ndomain: text tool\n"
                   "family: small\nsplit: test\nneeds: bison ed\nconfigure: ./configure\n\n"
                   "build:\n    cd src\n\tmake a:b\nprepare: echo > in\n    echo >> in\n"
                   "workload first: build/tiny < in\nworkload second: build/tiny -x",
                   &recipes, &error),
              &error);
    const Recipe *recipe = recipes_find(&recipes, "tiny");
    REQUIRE(recipe, "the recipe is not named after its file");
    assert_false(recipe->ours);
    assert_string_equal(recipe->version, "1:2.0-3");
    assert_string_equal(recipe->family, "small");
    assert_string_equal(recipe->split, "test");
    assert_string_equal(recipe->needs, "bison ed");
    assert_string_equal(recipe->build, "cd src\nmake a:b");
    assert_string_equal(recipe->prepare, "echo > in\necho >> in");
    assert_int_equal(recipe->workloads.count, 2);
    assert_string_equal(recipe->workloads.items[1].name, "second");
    assert_string_equal(recipe->workloads.items[1].command, "build/tiny -x");
}

static void test_defaults(void **state)
{
    (void)state;
    RecipeList recipes = {0};
    Error error;
    assert_ok(load(HEAD TAIL, &recipes, &error), &error);
    assert_true(recipes.items[0].ours);
    assert_string_equal(recipes.items[0].family, "tiny");
    assert_null(recipes.items[0].split);
}

static void test_refuses_malformed_recipes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "starts with 'format: 1'"},
        {"format: 2\n", "recipe format 2, but this perfcast reads 1"},
        {HEAD "just words\n" TAIL, "tiny.recipe:4: expected 'key: value'"},
        {HEAD "colour: red\n" TAIL, "tiny.recipe:4: unknown key 'colour'"},
        {HEAD "version: 2\n" TAIL, "tiny.recipe:4: 'version' is given twice"},
        {HEAD "prepare:\n" TAIL, "'prepare' has no value"},
        {HEAD "split: dev\n" TAIL, "split must be train, validation or test"},
        {HEAD "sha256: abc\n" TAIL, "64 lower-case hexadecimal digits"},
        {HEAD "tarball: ../up.tar\n" TAIL, "'../up.tar' cannot be a name"},
        {HEAD "needs: ed; ls\n" TAIL, "cannot be a name"},
        {HEAD "package: tiny\n" TAIL, "needs either 'folder', or"},
        {"format: 1\npackage: tiny\nversion: 1\n" TAIL, "needs either 'folder', or"},
        {"format: 1\nfolder: here\n" TAIL, "'version' is missing"},
        {HEAD "workload one: x\n", "'build' is missing"},
        {HEAD "build: true\n", "has no 'workload NAME: COMMAND'"},
        {HEAD TAIL "workload a/b: x\n", "'a/b' cannot be a name"},
        {HEAD TAIL "    more\n", "a workload is one line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        REQUIRE(!load(cases[i][0], &(RecipeList){0}, &error), "accepted: %s", cases[i][0]);
        assert_contains(error_line(&error).text, cases[i][1]);
    }
}

static void test_corpus_keeps_each_family_in_one_split(void **state)
{
    (void)state;
    RecipeList recipes = {0};
    Error error;
    assert_ok(recipes_load(test_arena(), PROJECT_ROOT "/corpus", &recipes, &error), &error);
    assert_true(recipes.count >= 20);
    for (const Recipe *a = recipes.items; a < recipes.items + recipes.count; a++)
        for (const Recipe *b = recipes.items; b < a; b++)
            REQUIRE(strcmp(a->family, b->family) != 0 || !a->split || !b->split ||
                        strcmp(a->split, b->split) == 0,
                    "%s and %s share code but not a split", a->name, b->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reads_every_key),
        cmocka_unit_test(test_defaults),
        cmocka_unit_test(test_refuses_malformed_recipes),
        cmocka_unit_test(test_corpus_keeps_each_family_in_one_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
