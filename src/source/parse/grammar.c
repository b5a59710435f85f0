/* Tables from tree-sitter's numbers to node types, roles and fields.
 *
 * They follow from the linked grammar alone, so they are filled once and never change. */
#include "source/parse/grammar.h"

#include "source/graph/graph.h"
#include "source/syntax.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

enum { MAX_SYMBOLS = 512, MAX_FIELDS = 64, MAX_ROLE_NAMES = 16, ERROR_TYPE = 0 };

typedef struct {
    const char *type_names[MAX_SYMBOLS];
    size_t type_count;
    GrammarSymbol symbols[MAX_SYMBOLS];
    GrammarField fields[MAX_FIELDS];
} Tables;

static Tables tables;

static uint16_t add_type(const char *name)
{
    size_t type = 0;
    while (type < tables.type_count && strcmp(tables.type_names[type], name) != 0)
        type++;
    if (type == tables.type_count)
        tables.type_names[tables.type_count++] = name;
    return (uint16_t)type;
}

static void assign_role(GrammarRole role, const char *name)
{
    size_t known = tables.type_count;
    uint16_t type = add_type(name);
    assert(type < known); /* the grammar has that name */
    for (size_t symbol = 0; symbol < MAX_SYMBOLS; symbol++)
        if (tables.symbols[symbol].type == type)
            tables.symbols[symbol].role = role;
}

static void assign_field(GrammarField field, const char *name)
{
    TSFieldId id = ts_language_field_id_for_name(tree_sitter_c(), name, strlen(name));
    assert(id != 0 && id < MAX_FIELDS);
    tables.fields[id] = field;
}

static void fill_tables(void)
{
    static const char *const role_names[][MAX_ROLE_NAMES] = {
#define X(constant, ...) [ROLE_##constant] = {__VA_ARGS__},
        ROLES(X)
#undef X
    };
    static const char *const field_names[] = {
#define X(constant, name) [FIELD_##constant] = (name),
        FIELDS(X)
#undef X
    };
    const TSLanguage *language = tree_sitter_c();
    uint32_t symbol_count = ts_language_symbol_count(language);
    assert(symbol_count < MAX_SYMBOLS);
    add_type("ERROR");
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++) {
        /* Only these two appear in trees. Versions of tree-sitter divide up the rest differently.
         */
        TSSymbolType type = ts_language_symbol_type(language, symbol);
        if (type == TSSymbolTypeRegular || type == TSSymbolTypeAnonymous)
            tables.symbols[symbol].type = add_type(ts_language_symbol_name(language, symbol));
    }
    for (GrammarRole role = ROLE_OTHER + 1; role < COUNT_OF(role_names); role++)
        for (const char *const *name = role_names[role]; *name; name++)
            assign_role(role, *name);
    for (GrammarField field = FIELD_OTHER + 1; field < COUNT_OF(field_names); field++)
        assign_field(field, field_names[field]);
}

static const Tables *get_tables(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool is_seen; /* spares a call for every node */
    if (!is_seen)
        pthread_once(&once, fill_tables);
    is_seen = true;
    return &tables;
}

GrammarSymbol grammar_symbol(TSSymbol symbol)
{
    /* Tree-sitter numbers its ERROR from the top of the range. */
    return symbol < MAX_SYMBOLS ? get_tables()->symbols[symbol]
                                : (GrammarSymbol){ERROR_TYPE, ROLE_OTHER};
}

GrammarSymbol grammar_symbol_named(const char *name)
{
    const Tables *known = get_tables();
    const GrammarSymbol *symbol = known->symbols;
    while (strcmp(known->type_names[symbol->type], name) != 0) {
        symbol++;
        assert(symbol < known->symbols + MAX_SYMBOLS);
    }
    return *symbol;
}

GrammarField grammar_field(TSFieldId field)
{
    return field < MAX_FIELDS ? get_tables()->fields[field] : FIELD_OTHER;
}

size_t graph_type_count(void)
{
    return get_tables()->type_count;
}

const char *graph_type_name(uint16_t type)
{
    assert(type < graph_type_count());
    return get_tables()->type_names[type];
}
