/* Tracing which point of a function may follow which.
 *
 * Parents come before their children, so each node is told where control goes after it, and in
 * turn links its own points and tells its children. Some points are steps: the function's entry, a
 * label, and the end of a simple statement, of a condition or of an operand of && || ?:. Only steps
 * branch, and every cycle holds one, so each other point leads to a single next step. */
#include "source/graph/builder.h"

#include <stdlib.h>

typedef struct {
    bool planned;         /* whether it is evaluated at all */
    bool tested;          /* whether its truth chooses the way on */
    bool dispatches;      /* the subject of a switch, whose cases say where it leads */
    bool has_default;     /* of such a subject */
    Point next, if_false; /* `next` is also the way on from a true test */
    Point on_break, on_continue;
    uint32_t subject; /* of the switch that its cases belong to, or NONE */
} FlowPlan;

typedef struct {
    GraphBuilder *builder;
    FlowPlan *plans; /* for each node */
    bool *is_step;   /* for each point */
    LIST(GraphEdge) links;
    LIST(Point) computed_gotos;
} Flow;

static void add_link(Flow *flow, Point from, Point to)
{
    LIST_PUSH(flow->builder->scratch, &flow->links, (GraphEdge){from, to});
}

/* The plan_ functions say what follows `node`, and return the point where it starts. */
static Point plan_value(Flow *flow, uint32_t node, Point next)
{
    if (node == NONE)
        return next;
    FlowPlan *plan = &flow->plans[node];
    plan->planned = true;
    plan->next = plan->if_false = next;
    return point_before(node);
}

static Point plan_step(Flow *flow, uint32_t node, Point next)
{
    if (node != NONE)
        flow->is_step[point_after(node)] = true;
    return plan_value(flow, node, next);
}

static uint32_t skip_parentheses(const GraphBuilder *builder, uint32_t node)
{
    while (tree_role(builder, node) == ROLE_PARENTHESES) {
        uint32_t inner = tree_first_child(builder, node);
        if (inner == NONE || tree_role(builder, inner) == ROLE_BLOCK ||
            builder->tree.items[inner].end != builder->tree.items[node].end)
            break;
        node = inner;
    }
    return node;
}

/* Whether `node` is && || or ?:, which evaluate only some of their operands. */
static bool is_choice(const GraphBuilder *builder, uint32_t node)
{
    if (tree_role(builder, node) != ROLE_BINARY)
        return tree_role(builder, node) == ROLE_CONDITIONAL;
    GrammarRole sign = tree_operator(builder, node);
    return sign == ROLE_AND || sign == ROLE_OR;
}

static Point plan_test(Flow *flow, uint32_t node, Point if_true, Point if_false)
{
    const GraphBuilder *builder = flow->builder;
    if (node == NONE)
        return if_true;
    node = skip_parentheses(builder, node);
    uint32_t core = node;
    bool negated = false;
    for (; tree_role(builder, core) == ROLE_UNARY && tree_operator(builder, core) == ROLE_NOT;
         negated = !negated)
        core = skip_parentheses(builder, tree_child(builder, core, FIELD_ARGUMENT));
    /* The operands of a choice jump straight to the outcomes, as they do in compiled code. */
    bool passes_on = is_choice(builder, core) || tree_role(builder, core) == ROLE_COMMA;
    bool swap = passes_on && negated;
    node = passes_on ? core : node;
    flow->is_step[point_after(node)] = !passes_on;
    Point start = plan_value(flow, node, swap ? if_false : if_true);
    flow->plans[node].if_false = swap ? if_true : if_false;
    flow->plans[node].tested = true;
    return start;
}

typedef enum { TRUTH_UNKNOWN, TRUTH_TRUE, TRUTH_FALSE } Truth;

/* Knows the literals of `while (1)` and `do ... while (0)`. */
static Truth literal_truth(const GraphBuilder *builder, uint32_t node)
{
    GrammarRole role = tree_role(builder, node);
    if (role != ROLE_NUMBER)
        return role == ROLE_TRUE ? TRUTH_TRUE : role == ROLE_FALSE ? TRUTH_FALSE : TRUTH_UNKNOWN;
    char *suffix;
    bool is_zero = strtoull(builder->graph->nodes.items[node].token, &suffix, 0) == 0;
    if (suffix[strspn(suffix, "uUlL")])
        return TRUTH_UNKNOWN;
    return is_zero ? TRUTH_FALSE : TRUTH_TRUE;
}

static void link_onward(Flow *flow, uint32_t node)
{
    const FlowPlan *plan = &flow->plans[node];
    if (plan->dispatches)
        return;
    Truth truth = plan->tested ? literal_truth(flow->builder, node) : TRUTH_TRUE;
    if (truth != TRUTH_FALSE)
        add_link(flow, point_after(node), plan->next);
    if (truth != TRUTH_TRUE)
        add_link(flow, point_after(node), plan->if_false);
}

/* Evaluates the children of `node` from left to right. */
static void link_children(Flow *flow, uint32_t node)
{
    const TreeNode *tree = flow->builder->tree.items;
    Point *previous = NULL, first = point_after(node);
    FOR_EACH_CHILD(flow->builder, child, node)
    {
        bool is_plain_token =
            tree[child].variable == NONE && flow->builder->graph->nodes.items[child].token;
        if (is_plain_token || tree[child].unevaluated)
            continue;
        /* A nested definition has a flow of its own. */
        if (tree[child].role == ROLE_FUNCTION) {
            plan_value(flow, child, NONE);
            continue;
        }
        *(previous ? previous : &first) = plan_value(flow, child, point_after(node));
        previous = &flow->plans[child].next;
    }
    add_link(flow, point_before(node), first);
}

static void link_sequence(Flow *flow, uint32_t node)
{
    link_children(flow, node);
    link_onward(flow, node);
}

/* A store evaluates its value before its target. */
static void link_store(Flow *flow, uint32_t node, GrammarField target, GrammarField value)
{
    Point store = plan_value(flow, tree_child(flow->builder, node, target), point_after(node));
    add_link(flow, point_before(node),
             plan_value(flow, tree_child(flow->builder, node, value), store));
    link_onward(flow, node);
}

static Point link_conditional(Flow *flow, uint32_t node, Point if_true, Point if_false)
{
    const GraphBuilder *builder = flow->builder;
    Point first = plan_test(flow, tree_child(builder, node, FIELD_CONSEQUENCE), if_true, if_false);
    Point second = plan_test(flow, tree_child(builder, node, FIELD_ALTERNATIVE), if_true, if_false);
    return plan_test(flow, tree_child(builder, node, FIELD_CONDITION), first, second);
}

static Point link_operands(Flow *flow, uint32_t node, Point if_true, Point if_false)
{
    const GraphBuilder *builder = flow->builder;
    uint32_t left = tree_child(builder, node, FIELD_LEFT);
    Point right = plan_test(flow, tree_child(builder, node, FIELD_RIGHT), if_true, if_false);
    GrammarRole sign = tree_operator(builder, node);
    return plan_test(flow, left, sign == ROLE_OR ? if_true : right,
                     sign == ROLE_AND ? if_false : right);
}

/* && || ?: and a tested comma. Where the value is wanted, the ways join again after `node`. */
static void link_choice(Flow *flow, uint32_t node)
{
    const FlowPlan *plan = &flow->plans[node];
    Point if_true = plan->tested ? plan->next : point_after(node);
    Point if_false = plan->tested ? plan->if_false : point_after(node);
    add_link(flow, point_before(node),
             tree_role(flow->builder, node) == ROLE_CONDITIONAL
                 ? link_conditional(flow, node, if_true, if_false)
                 : link_operands(flow, node, if_true, if_false));
    if (!plan->tested)
        link_onward(flow, node);
}

static void link_if(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    Point next = flow->plans[node].next;
    Point then = plan_value(flow, tree_child(builder, node, FIELD_CONSEQUENCE), next);
    Point otherwise = plan_value(flow, tree_child(builder, node, FIELD_ALTERNATIVE), next);
    add_link(flow, point_before(node),
             plan_test(flow, tree_child(builder, node, FIELD_CONDITION), then, otherwise));
}

static void link_loop(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    uint32_t body = tree_child(builder, node, FIELD_BODY);
    uint32_t condition = tree_child(builder, node, FIELD_CONDITION);
    Point next = flow->plans[node].next, top = point_after(node);
    /* A loop with no condition is itself the step that each iteration passes. */
    flow->is_step[top] = condition == NONE;
    Point test = plan_test(flow, condition, top, next);
    Point again = plan_step(flow, tree_child(builder, node, FIELD_UPDATE), test);
    add_link(flow, top, plan_value(flow, body, again));
    add_link(flow, point_before(node),
             tree_role(builder, node) == ROLE_DO
                 ? top
                 : plan_step(flow, tree_child(builder, node, FIELD_INITIALIZER), test));
    if (body != NONE) {
        flow->plans[body].on_break = next;
        flow->plans[body].on_continue = again;
    }
}

static void link_switch(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    uint32_t subject = skip_parentheses(builder, tree_child(builder, node, FIELD_CONDITION));
    uint32_t body = tree_child(builder, node, FIELD_BODY);
    Point next = flow->plans[node].next;
    add_link(flow, point_before(node), plan_step(flow, subject, next));
    if (subject == NONE)
        return;
    flow->plans[subject].dispatches = true;
    if (body != NONE) {
        plan_value(flow, body, next);
        flow->plans[body].on_break = next;
        flow->plans[body].subject = subject;
    }
}

static void link_case(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    uint32_t subject = flow->plans[node].subject;
    link_sequence(flow, node);
    if (subject == NONE)
        return;
    add_link(flow, point_after(subject), point_before(node));
    if (tree_role(builder, tree_first_child(builder, node)) == ROLE_DEFAULT)
        flow->plans[subject].has_default = true;
}

/* Where the label that `name` names stands, or NONE. */
static Point label_point(const GraphBuilder *builder, uint32_t name)
{
    uint32_t label = name == NONE ? NONE : builder->tree.items[name].label;
    uint32_t statement = label == NONE ? NONE : builder->symbols.items[label].statement;
    return statement == NONE ? NONE : point_before(statement);
}

static void link_jump(Flow *flow, uint32_t node, Point target)
{
    flow->is_step[point_after(node)] = true;
    link_children(flow, node);
    add_link(flow, point_after(node), target);
}

static void link_simple_statement(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    uint32_t first = tree_first_child(builder, node);
    if (tree_calls(builder, first, "__goto")) {
        /* Its pointer may hold anything, so even a sole label is not certain. */
        link_jump(flow, node, NONE);
        LIST_PUSH(builder->scratch, &flow->computed_gotos, point_after(node));
        return;
    }
    /* The declarations of K&R parameters belong to the entry. */
    if (tree_role(builder, builder->tree.items[node].parent) != ROLE_FUNCTION)
        flow->is_step[point_after(node)] = true;
    link_sequence(flow, node);
    uint32_t asm_labels = tree_child(builder, first, FIELD_GOTO_LABELS);
    if (asm_labels != NONE)
        FOR_EACH_CHILD(builder, name, asm_labels)
    if (builder->tree.items[name].label != NONE)
        add_link(flow, point_after(node), label_point(builder, name));
}

static void link_node(Flow *flow, uint32_t node)
{
    const GraphBuilder *builder = flow->builder;
    const FlowPlan *plan = &flow->plans[node];
    GrammarRole role = tree_role(builder, node);
    flow->is_step[point_before(node)] =
        role == ROLE_FUNCTION || role == ROLE_LABELED || role == ROLE_CASE;
    if (is_choice(builder, node) || (role == ROLE_COMMA && plan->tested))
        link_choice(flow, node);
    else if (role == ROLE_ASSIGNMENT)
        link_store(flow, node, FIELD_LEFT, FIELD_RIGHT);
    else if (role == ROLE_INIT_DECLARATOR)
        link_store(flow, node, FIELD_DECLARATOR, FIELD_VALUE);
    else if (role == ROLE_EXPRESSION_STATEMENT || role == ROLE_DECLARATION)
        link_simple_statement(flow, node);
    else if (role == ROLE_IF)
        link_if(flow, node);
    else if (role == ROLE_WHILE || role == ROLE_DO || role == ROLE_FOR)
        link_loop(flow, node);
    else if (role == ROLE_SWITCH)
        link_switch(flow, node);
    else if (role == ROLE_CASE)
        link_case(flow, node);
    else if (role == ROLE_BREAK)
        link_jump(flow, node, plan->on_break);
    else if (role == ROLE_CONTINUE)
        link_jump(flow, node, plan->on_continue);
    else if (role == ROLE_GOTO)
        link_jump(flow, node, label_point(builder, tree_child(builder, node, FIELD_LABEL)));
    else if (role == ROLE_RETURN)
        link_jump(flow, node, NONE);
    else
        link_sequence(flow, node);
}

static void link_nodes(Flow *flow)
{
    const GraphBuilder *builder = flow->builder;
    flow->plans[0] = (FlowPlan){.on_break = NONE, .on_continue = NONE, .subject = NONE};
    plan_value(flow, 0, NONE);
    for (uint32_t node = 0; node < builder->tree.count; node++) {
        const FlowPlan *plan = &flow->plans[node];
        FOR_EACH_CHILD(builder, child, node)
        {
            flow->plans[child].on_break = plan->on_break;
            flow->plans[child].on_continue = plan->on_continue;
            flow->plans[child].subject = plan->subject;
        }
        if (plan->planned)
            link_node(flow, node);
    }
    for (uint32_t node = 0; node < builder->tree.count; node++)
        if (flow->plans[node].dispatches && !flow->plans[node].has_default)
            add_link(flow, point_after(node), flow->plans[node].next);
}

static bool link_computed_gotos(Flow *flow, Error *error)
{
    size_t jumps = 0;
    for (size_t i = 0; i < flow->builder->symbols.count; i++) {
        const GraphSymbol *label = &flow->builder->symbols.items[i];
        if (!label->address_taken || label->statement == NONE)
            continue;
        jumps += flow->computed_gotos.count;
        if (jumps > GRAPH_MAX_JUMPS)
            return error_set(error, "its computed gotos make more than %d jumps", GRAPH_MAX_JUMPS);
        for (size_t j = 0; j < flow->computed_gotos.count; j++)
            add_link(flow, flow->computed_gotos.items[j], point_before(label->statement));
    }
    return true;
}

/* Groups the links by where they start, keeping their order. */
static Successors group_links(const Flow *flow)
{
    size_t points = point_count(flow->builder);
    Successors successors = {ARENA_NEW(flow->builder->scratch, uint32_t, points + 1),
                             ARENA_NEW(flow->builder->scratch, Point, flow->links.count)};
    for (size_t i = 0; i < flow->links.count; i++)
        successors.first[flow->links.items[i].from]++;
    for (size_t point = 0; point < points; point++)
        successors.first[point + 1] += successors.first[point];
    for (size_t i = flow->links.count; i-- > 0;)
        successors.targets[--successors.first[flow->links.items[i].from]] = flow->links.items[i].to;
    return successors;
}

bool builder_trace_flow(GraphBuilder *builder, Error *error)
{
    Flow flow = {
        .builder = builder,
        .plans = ARENA_NEW(builder->scratch, FlowPlan, builder->tree.count),
        .is_step = ARENA_NEW(builder->scratch, bool, point_count(builder)),
    };
    link_nodes(&flow);
    if (!link_computed_gotos(&flow, error))
        return false;
    builder->successors = group_links(&flow);
    builder->is_step = flow.is_step;
    return true;
}
