/* The direct parser gives the grammar's tree, or none. With C files as arguments, this program
 * checks those instead. */
#include "support/support.h"

#include "base/buffer.h"
#include "base/random.h"
#include "source/parse/tree.h"

#include <glob.h>
#include <string.h>

typedef struct {
    size_t functions, direct; /* the latter by the direct parser */
    size_t nodes, direct_nodes;
    size_t wrong;
} Tally;

static bool same_node(const SyntaxTree *a, const SyntaxTree *b, size_t i)
{
    const GraphNode *x = &a->nodes[i], *y = &b->nodes[i];
    const TreeNode *p = &a->places[i], *q = &b->places[i];
    return x->type == y->type && x->line == y->line && !x->token == !y->token &&
           (!x->token || strcmp(x->token, y->token) == 0) && p->role == q->role &&
           p->field == q->field && p->parent == q->parent && p->variable == q->variable &&
           p->label == q->label && (p->end == q->end || a->count != b->count);
}

static bool same_trees(const SyntaxTree *ours, const SyntaxTree *theirs, const char *place)
{
    for (size_t i = 0; i < ours->count && i < theirs->count; i++) {
        if (same_node(ours, theirs, i))
            continue;
        print_error("line %d has %s for the grammar's %s in %s\n", ours->nodes[i].line,
                    graph_type_name(ours->nodes[i].type), graph_type_name(theirs->nodes[i].type),
                    place);
        return false;
    }
    return ours->count == theirs->count;
}

/* Messages show `path`, or else the text. */
static void check_function(Tally *tally, Source *source, size_t index, const char *path)
{
    Arena arena = {0};
    Syntax syntax;
    SyntaxTree ours, theirs = {0};
    if (syntax_write(&arena, source, index, &syntax, &(Error){0})) {
        if (syntax_parse_written(source, index, &syntax, &(Error){0})) {
            theirs = tree_copy(&arena, &arena, &syntax);
            ts_tree_delete(syntax.tree);
        }
        bool is_direct = tree_parse_directly(&arena, &arena, &syntax, &ours);
        tally->functions++;
        tally->direct += is_direct;
        tally->nodes += theirs.count;
        tally->direct_nodes += is_direct ? theirs.count : 0;
        tally->wrong += is_direct && theirs.count <= GRAPH_MAX_NODES &&
                        !same_trees(&ours, &theirs, path ? path : syntax.text);
    }
    arena_free(&arena);
}

static void check_source(Tally *tally, Source *source, const char *path)
{
    for (size_t i = 0; source && i < source_function_count(source); i++)
        check_function(tally, source, i, path);
}

static void check_text(Tally *tally, const char *text)
{
    Source *source = source_parse("case.c", text, strlen(text), NULL, &(Error){0});
    check_source(tally, source, NULL);
    source_close(source);
}

static Tally check_files(char *const *paths, size_t count)
{
    Tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        Source *source = source_open(paths[i], NULL, &(Error){0});
        check_source(&tally, source, paths[i]);
        source_close(source);
    }
    return tally;
}

static void print_tally(Tally tally)
{
    print_message("parsed directly: %zu of %zu functions, %zu of %zu nodes; %zu differ\n",
                  tally.direct, tally.functions, tally.direct_nodes, tally.nodes, tally.wrong);
}

static void real_code_is_parsed_directly(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob(PROJECT_ROOT "/{src/{source,nn,pipeline}/*,src/base,tests/source/data/"
                                       "forms,examples}/*.c",
                          GLOB_BRACE, NULL, &found),
                     0);
    Tally tally = check_files(found.gl_pathv, found.gl_pathc);
    globfree(&found);
    print_tally(tally);
    assert_int_equal(tally.wrong, 0);
    assert_true(tally.functions > 400 && tally.direct > tally.functions * 95 / 100);
}

static Tally check_body(const char *body)
{
    Tally tally = {0};
    check_text(&tally, arena_format(test_arena(), "int f(void) { %s }", body));
    REQUIRE(tally.functions == 1 && tally.wrong == 0, "%s", body);
    return tally;
}

static void doubtful_forms_are_read_as_the_grammar_reads_them(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "a * b;",
        "a * b + c;",
        "a(*b);",
        "T (*f)(int);",
        "T (*f)(int x, char *);",
        "x = (a) - b;",
        "x = (a * (b)) - c;",
        "x = (f(a * b)) + 1;",
        "x = sizeof (a) * 2 + sizeof (a * (b));",
        "x = -y++ + !*p--;",
        "a + b = c ? d : e = 1;",
        "*(T *)p++ = va_arg(list, size_t);",
        "switch (x) { case 1: int y; f(); default: ; }",
        "struct s { unsigned a : 1, *b[2]; } v = {.a = 1, [0 ... 2] = {NULL}}; enum e { A = 1 };",
        "puts(\"a /* b\" PRId \"\\\"\"), c = '\\'', d = ' ';",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        REQUIRE(check_body(bodies[i]).direct == 1, "left to the grammar: %s", bodies[i]);
}

static const char *repeated(const char *text, size_t count)
{
    Buffer buffer = {0};
    while (count--)
        buffer_put(&buffer, text);
    const char *all = arena_string(test_arena(), buffer_text(&buffer));
    buffer_free(&buffer);
    return all;
}

/* Each `(a[` is read as a type and then as a value, which would double the work. */
static void rare_deep_and_costly_forms_are_left_to_the_grammar(void **state)
{
    (void)state;
    const char *bodies[] = {
        "asm(\"nop\");",
        "int g(void) { return 1; }",
        "caf\xc3\xa9 = 1;",
        arena_format(test_arena(), "x = %s1;", repeated("- ", 5000)),
        arena_format(test_arena(), "x = %s1%s;", repeated("(a[", 40), repeated("]) + 1", 40)),
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        REQUIRE(check_body(bodies[i]).direct == 0, "parsed directly: %s", bodies[i]);
}

/* In a rule, `@` and a letter stand for another rule. Past the depth, the first two forms serve. */
static const char *const RULES['z' + 1] = {
    ['n'] = "a#b#T#f#a#b#NULL#size_t#true#U_t",
    ['e'] = ("a#b#@n#1#\"s\"#'c'#(@e)#(@e)#(@n)#(@e)#@e @o @e#@e @o @e#@e * @e#@u @e#@u @e#@e ++#"
             "@n(@e)#@e(@e, @e)#@n()#@e[@e]#@e.@n#@e->@n#(@t) @e#(@t){@i}#sizeof @e#sizeof(@t)#"
             "sizeof(@e)#@e ? @e : @e#@e ?: @e#@e = @e#@e += @e#(@e, @e)#@n(@t)#({@s})#\"s\" @n"),
    ['o'] = "+#-#*#&#&&#||#<#==#<<#/#|#^",
    ['u'] = "-#*#&#!#~#+#++#--",
    ['i'] = "1#a#@e#@i, @i#{@i}#.@n = @e#[@e] = {@i}#[1 ... 2].a = @e#a: @e",
    ['b'] = ("T#int#T#@n#unsigned#long long int#const @b#struct @n#enum @n#union { @m }#"
             "struct T { @m @m }#enum { a, b = @e }#static @b#unsigned char"),
    ['m'] = "int a;#T *b;#@b @d;#@b @d : @e, @d;",
    ['t'] = "T#int#@b#@b *#@b @x",
    ['x'] = "*#[]#* const @x#* @x#(* @x)(@p)#(*)[@e]#[@e]#(@p)",
    ['d'] = "a#*b#@n#* @d#* const @d#(@d)#(* @d)(@p)#@d[@e]#@d[]#@d(@p)",
    ['p'] = "T#void##@t#@b @d#@p, @p#@p, ...",
    ['s'] =
        ("a;#;#@e;#@e;#@e;#@e;#x = @e;#x = @e;#@b @d;#@b @d = @e, @d;#@b @d = {@i};#@b;#"
         "typedef @b @d;#{@s\n@s}#if (@e) @s#if (@e) @s else @s#while (@e) @s#do @s while (@e);#"
         "for (@s @e; @e) @s#for (;;) @s#switch (@e) {@s case @e: @s\n@s default: @s}#"
         "return @e;#break;#continue;#goto @n;#@n: @s#goto *@e;"),
};

static const char *choose_form(Random *random, const char *rule, int depth)
{
    size_t forms = 1;
    for (const char *at = rule; *at; at++)
        forms += *at == '#';
    for (size_t skipped = random_below(random, depth > 0 ? forms : 2); skipped > 0; skipped--)
        rule = strchr(rule, '#') + 1;
    return rule;
}

/* Now and then a part is left out, as in half-typed code. */
static void generate(Buffer *text, Random *random, char rule, int depth)
{
    for (const char *at = choose_form(random, RULES[(int)rule], depth); *at && *at != '#'; at++) {
        if (*at == '@') {
            buffer_put_char(text, ' ');
            generate(text, random, *++at, depth - 1);
            buffer_put_char(text, ' ');
        } else if (random_below(random, 300)) {
            buffer_put_char(text, *at);
        }
    }
}

static void random_code_gives_the_same_trees(void **state)
{
    (void)state;
    enum { ROUNDS = 20000, SEED = 1, DEEPEST = 6 };
    print_message("seed %d\n", SEED);
    Random random = {SEED};
    Tally tally = {0};
    Source *source = source_create();
    for (int round = 0; round < ROUNDS; round++) {
        Buffer text = {0};
        buffer_put(&text, "int g(");
        generate(&text, &random, 'p', round % 8 ? 0 : 3);
        buffer_put(&text, ") {");
        generate(&text, &random, 's', 2 + round % (DEEPEST - 1));
        buffer_put(&text, "}");
        if (source_read(source, "case.c", text.bytes, text.size, NULL, &(Error){0}))
            check_source(&tally, source, NULL);
        buffer_free(&text);
    }
    source_close(source);
    print_tally(tally);
    assert_int_equal(tally.wrong, 0);
    assert_true(tally.direct > ROUNDS / 2);
}

int main(int count, char **words)
{
    if (count > 1) {
        Tally tally = check_files(words + 1, (size_t)count - 1);
        print_tally(tally);
        return tally.wrong > 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_code_is_parsed_directly),
        cmocka_unit_test(doubtful_forms_are_read_as_the_grammar_reads_them),
        cmocka_unit_test(rare_deep_and_costly_forms_are_left_to_the_grammar),
        cmocka_unit_test(random_code_gives_the_same_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
