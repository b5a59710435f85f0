/* Resolving each identifier to a variable, a label or neither, by C's rules of scope.
 *
 * One walk in source order keeps the current meaning of every name, and a stack of the meanings
 * that open scopes have hidden. A name that nothing declares is a global variable, unless it is
 * called. Code that never runs, such as the operand of sizeof, uses no variable. */
#include "base/map.h"
#include "source/graph/builder.h"

typedef enum { SPACE_ORDINARY, SPACE_LABEL, SPACE_COUNT } NameSpace;

typedef struct {
    uint32_t local;  /* its symbol in the innermost scope that declares it, or NONE */
    uint32_t scope;  /* the node that opens that scope */
    uint32_t global; /* its symbol outside all scopes, or NONE */
} Meaning;

typedef struct {
    size_t name;
    Meaning before;
    uint32_t scope;
} Hidden;

/* What the parent of an identifier has found out about it. */
typedef enum {
    USAGE_PLAIN,
    USAGE_IGNORED,
    USAGE_LABEL,
    USAGE_LABEL_ADDRESS,
    USAGE_DECLARES_LABEL, /* with GNU's __label__ */
    USAGE_DECLARES_CONSTANT,
    USAGE_DECLARES_AUTOMATIC,
    USAGE_DECLARES_STATIC,
    USAGE_DECLARES_EXTERN,
} NameUsage;

typedef struct {
    NameUsage usage;
    uint32_t scope;      /* the node that opens the scope around it */
    bool own_parameters; /* the parameter list of a definition, not of a mere type */
    uint32_t completes;  /* the declared name whose declarator ends just before it, or 0 */
} NameContext;

typedef struct {
    GraphBuilder *builder;
    NameContext *contexts; /* for each node, and one more */
    Map names[SPACE_COUNT];
    LIST(Meaning) meanings;
    LIST(Hidden) hidden;
} Resolver;

static bool is_declarator(GrammarRole role)
{
    return role == ROLE_IDENTIFIER || role == ROLE_FUNCTION_DECLARATOR ||
           role == ROLE_DERIVED_DECLARATOR || role == ROLE_WRAPPED_DECLARATOR;
}

static uint32_t inner_declarator(const GraphBuilder *builder, uint32_t declarator)
{
    if (tree_role(builder, declarator) != ROLE_WRAPPED_DECLARATOR)
        return tree_child(builder, declarator, FIELD_DECLARATOR);
    FOR_EACH_CHILD(builder, child, declarator)
    if (is_declarator(tree_role(builder, child)))
        return child;
    return NONE;
}

uint32_t tree_declared_name(const GraphBuilder *builder, uint32_t declarator)
{
    while (declarator != NONE && tree_role(builder, declarator) != ROLE_IDENTIFIER)
        declarator = inner_declarator(builder, declarator);
    return declarator;
}

/* The function declarator that makes the declared `name` a function, or NONE if it is not one. */
static uint32_t function_of(const GraphBuilder *builder, uint32_t name)
{
    uint32_t outer = builder->tree.items[name].parent;
    while (tree_role(builder, outer) == ROLE_WRAPPED_DECLARATOR)
        outer = builder->tree.items[outer].parent;
    return tree_role(builder, outer) == ROLE_FUNCTION_DECLARATOR ? outer : NONE;
}

static void mark(Resolver *resolver, uint32_t node, NameUsage usage)
{
    if (tree_role(resolver->builder, node) == ROLE_IDENTIFIER)
        resolver->contexts[node].usage = usage;
}

/* A name comes into scope where its declarator ends: after its bounds, before its initializer. */
static void mark_declarator(Resolver *resolver, uint32_t declarator, NameUsage usage)
{
    const GraphBuilder *builder = resolver->builder;
    if (tree_role(builder, declarator) == ROLE_INIT_DECLARATOR)
        declarator = inner_declarator(builder, declarator);
    uint32_t name = tree_declared_name(builder, declarator);
    if (name == NONE)
        return;
    mark(resolver, name, usage);
    resolver->contexts[builder->tree.items[declarator].end].completes = name;
}

static NameUsage declaration_usage(const GraphBuilder *builder, uint32_t declaration)
{
    if (tree_token_is(builder, tree_child(builder, declaration, FIELD_TYPE), "__label__"))
        return USAGE_DECLARES_LABEL;
    FOR_EACH_CHILD(builder, child, declaration)
    {
        if (tree_role(builder, child) != ROLE_STORAGE_CLASS)
            continue;
        if (tree_token_is(builder, tree_first_child(builder, child), "static"))
            return USAGE_DECLARES_STATIC;
        if (tree_token_is(builder, tree_first_child(builder, child), "extern"))
            return USAGE_DECLARES_EXTERN;
    }
    return USAGE_DECLARES_AUTOMATIC;
}

static void mark_declaration(Resolver *resolver, uint32_t declaration)
{
    const GraphBuilder *builder = resolver->builder;
    NameUsage usage = declaration_usage(builder, declaration);
    bool of_parameters =
        tree_role(builder, builder->tree.items[declaration].parent) == ROLE_FUNCTION;
    FOR_EACH_CHILD(builder, child, declaration)
    {
        if (builder->tree.items[child].field != FIELD_DECLARATOR)
            continue;
        uint32_t name = tree_declared_name(builder, child);
        bool is_function = name != NONE && !of_parameters && function_of(builder, name) != NONE;
        mark_declarator(resolver, child, is_function ? USAGE_DECLARES_CONSTANT : usage);
    }
}

static void mark_definition(Resolver *resolver, uint32_t definition)
{
    const GraphBuilder *builder = resolver->builder;
    uint32_t name = tree_declared_name(builder, tree_child(builder, definition, FIELD_DECLARATOR));
    if (name == NONE)
        return;
    mark(resolver, name, USAGE_IGNORED);
    uint32_t parameters = tree_child(builder, function_of(builder, name), FIELD_PARAMETERS);
    if (parameters == NONE)
        return;
    resolver->contexts[parameters].own_parameters = true;
    FOR_EACH_CHILD(builder, child, parameters)
    {
        bool typed = tree_role(builder, child) == ROLE_PARAMETER;
        mark_declarator(resolver, typed ? tree_child(builder, child, FIELD_DECLARATOR) : child,
                        USAGE_DECLARES_AUTOMATIC);
    }
}

/* Tells the identifiers below `node` what it makes of them. */
static void mark_descendants(Resolver *resolver, uint32_t node)
{
    const GraphBuilder *builder = resolver->builder;
    switch (tree_role(builder, node)) {
    case ROLE_FUNCTION:
        mark_definition(resolver, node);
        break;
    case ROLE_DECLARATION:
        mark_declaration(resolver, node);
        break;
    case ROLE_ENUMERATOR:
        mark_declarator(resolver, tree_child(builder, node, FIELD_NAME), USAGE_DECLARES_CONSTANT);
        break;
    case ROLE_ASM_LABELS:
        FOR_EACH_CHILD(builder, child, node)
        mark(resolver, child, USAGE_LABEL);
        break;
    case ROLE_CALL:
        if (tree_calls(builder, node, "__label"))
            mark(resolver, tree_first_child(builder, tree_child(builder, node, FIELD_ARGUMENTS)),
                 USAGE_LABEL_ADDRESS);
        break;
    default:
        break;
    }
}

static void inherit_context(Resolver *resolver, uint32_t node)
{
    TreeNode *tree = resolver->builder->tree.items, *self = &tree[node];
    NameContext *context = &resolver->contexts[node];
    GrammarRole parent = tree_role(resolver->builder, self->parent);
    bool opens_scope = parent == ROLE_BLOCK || parent == ROLE_FOR || parent == ROLE_FUNCTION;
    context->scope = opens_scope ? self->parent : resolver->contexts[self->parent].scope;
    self->unevaluated = tree[self->parent].unevaluated || self->role == ROLE_UNEVALUATED ||
                        (self->role == ROLE_PARAMETERS && !context->own_parameters) ||
                        (parent == ROLE_CASE && self->field == FIELD_VALUE) ||
                        self->field == FIELD_SYMBOL;
}

static size_t find_name(Resolver *resolver, NameSpace space, uint32_t node)
{
    Arena *scratch = resolver->builder->scratch;
    const char *text = resolver->builder->graph->nodes.items[node].token;
    size_t fresh = resolver->meanings.count;
    size_t name = *map_slot(scratch, &resolver->names[space], text, strlen(text), fresh);
    if (name == fresh)
        LIST_PUSH(scratch, &resolver->meanings, (Meaning){NONE, NONE, NONE});
    return name;
}

static uint32_t add_symbol(GraphBuilder *builder, bool is_variable, uint32_t lifetime)
{
    LIST_PUSH(builder->scratch, &builder->symbols,
              (GraphSymbol){.is_variable = is_variable, .lifetime = lifetime, .statement = NONE});
    return builder->symbols.count - 1;
}

static uint32_t global_symbol(Resolver *resolver, NameSpace space, size_t name)
{
    Meaning *meaning = &resolver->meanings.items[name];
    if (meaning->global == NONE)
        meaning->global = add_symbol(resolver->builder, space == SPACE_ORDINARY, 0);
    return meaning->global;
}

static void record_use(Resolver *resolver, uint32_t node, uint32_t symbol)
{
    GraphBuilder *builder = resolver->builder;
    if (builder->symbols.items[symbol].is_variable && !builder->tree.items[node].unevaluated)
        builder->tree.items[node].variable = symbol;
}

static void declare(Resolver *resolver, uint32_t node)
{
    GraphBuilder *builder = resolver->builder;
    NameUsage usage = resolver->contexts[node].usage;
    uint32_t scope = resolver->contexts[node].scope;
    NameSpace space = usage == USAGE_DECLARES_LABEL ? SPACE_LABEL : SPACE_ORDINARY;
    size_t name = find_name(resolver, space, node);
    Meaning *meaning = &resolver->meanings.items[name];
    /* A second declaration in one scope, as of a K&R parameter, names the same thing. */
    if (meaning->scope != scope) {
        LIST_PUSH(builder->scratch, &resolver->hidden, (Hidden){name, *meaning, scope});
        bool automatic = usage == USAGE_DECLARES_AUTOMATIC;
        meaning->scope = scope;
        meaning->local = usage == USAGE_DECLARES_EXTERN
                             ? global_symbol(resolver, space, name)
                             : add_symbol(builder, automatic || usage == USAGE_DECLARES_STATIC,
                                          automatic ? scope : 0);
        builder->tree.items[node].creates = automatic;
    }
    record_use(resolver, node, meaning->local);
}

static void close_scopes(Resolver *resolver, uint32_t node)
{
    for (; resolver->hidden.count > 0; resolver->hidden.count--) {
        const Hidden *hidden = &resolver->hidden.items[resolver->hidden.count - 1];
        if (node < resolver->builder->tree.items[hidden->scope].end)
            break;
        resolver->meanings.items[hidden->name].local = hidden->before.local;
        resolver->meanings.items[hidden->name].scope = hidden->before.scope;
    }
}

static void resolve_variable(Resolver *resolver, uint32_t node)
{
    size_t name = find_name(resolver, SPACE_ORDINARY, node);
    uint32_t local = resolver->meanings.items[name].local;
    if (local != NONE)
        record_use(resolver, node, local);
    else if (resolver->builder->tree.items[node].field != FIELD_FUNCTION)
        record_use(resolver, node, global_symbol(resolver, SPACE_ORDINARY, name));
}

static void resolve_label(Resolver *resolver, uint32_t node)
{
    GraphBuilder *builder = resolver->builder;
    TreeNode *self = &builder->tree.items[node];
    size_t name = find_name(resolver, SPACE_LABEL, node);
    uint32_t local = resolver->meanings.items[name].local;
    self->label = local != NONE ? local : global_symbol(resolver, SPACE_LABEL, name);
    GraphSymbol *label = &builder->symbols.items[self->label];
    if (resolver->contexts[node].usage == USAGE_LABEL_ADDRESS)
        label->address_taken = true;
    else if (tree_role(builder, self->parent) == ROLE_LABELED && label->statement == NONE)
        label->statement = self->parent;
}

static void resolve_node(Resolver *resolver, uint32_t node)
{
    GrammarRole role = tree_role(resolver->builder, node);
    NameUsage usage = resolver->contexts[node].usage;
    if (role == ROLE_LABEL_NAME || usage == USAGE_LABEL || usage == USAGE_LABEL_ADDRESS)
        resolve_label(resolver, node);
    else if (role == ROLE_IDENTIFIER && usage == USAGE_PLAIN)
        resolve_variable(resolver, node);
    else
        mark_descendants(resolver, node);
}

void builder_resolve_names(GraphBuilder *builder)
{
    Resolver resolver = {.builder = builder,
                         .contexts =
                             ARENA_NEW(builder->scratch, NameContext, builder->tree.count + 1)};
    for (uint32_t node = 0; node < builder->tree.count; node++) {
        if (node > 0)
            inherit_context(&resolver, node);
        resolve_node(&resolver, node);
        if (resolver.contexts[node + 1].completes)
            declare(&resolver, resolver.contexts[node + 1].completes);
        close_scopes(&resolver, node + 1);
    }
}
