/* The control-flow edges: from each step to the steps that can come next.
 *
 * A step with one way on has a must-execute edge. A step with several has may-execute edges, and
 * leaving the function counts as a way although it has no node. */
#include "source/graph/builder.h"

typedef struct {
    GraphBuilder *builder;
    Point *shortcuts;  /* for a point that is no step: one further on its way to a step, or NONE */
    uint32_t *seen_by; /* for each point, one more than the last step that led to it */
    LIST(Point) targets;
} Stepper;

static Point *first_successors(const GraphBuilder *builder)
{
    const Successors *successors = &builder->successors;
    Point *points = ARENA_NEW(builder->scratch, Point, point_count(builder));
    for (Point point = 0; point < point_count(builder); point++) {
        uint32_t first = successors->first[point];
        points[point] = first < successors->first[point + 1] ? successors->targets[first] : NONE;
    }
    return points;
}

/* The first step at or after `point`, or NONE. No stretch is walked twice. */
static Point find_step(Stepper *stepper, Point point)
{
    Point step = point;
    while (step != NONE && !stepper->builder->is_step[step])
        step = stepper->shortcuts[step];
    while (point != step) {
        Point next = stepper->shortcuts[point];
        stepper->shortcuts[point] = step;
        point = next;
    }
    return step;
}

static void link_step(Stepper *stepper, Point step)
{
    GraphBuilder *builder = stepper->builder;
    const Successors *successors = &builder->successors;
    bool leaves = false;
    stepper->targets.count = 0;
    for (uint32_t i = successors->first[step]; i < successors->first[step + 1]; i++) {
        Point target = find_step(stepper, successors->targets[i]);
        if (target == NONE) {
            leaves = true;
        } else if (stepper->seen_by[target] != step + 1) {
            stepper->seen_by[target] = step + 1;
            LIST_PUSH(builder->scratch, &stepper->targets, target);
        }
    }
    EdgeKind kind = leaves || stepper->targets.count > 1 ? EDGE_MAY_EXECUTE : EDGE_MUST_EXECUTE;
    for (size_t i = 0; i < stepper->targets.count; i++)
        builder_link(builder, kind, point_node(step), point_node(stepper->targets.items[i]));
}

void builder_link_steps(GraphBuilder *builder)
{
    Stepper stepper = {
        .builder = builder,
        .shortcuts = first_successors(builder),
        .seen_by = ARENA_NEW(builder->scratch, uint32_t, point_count(builder)),
    };
    for (Point point = 0; point < point_count(builder); point++)
        if (builder->is_step[point])
            link_step(&stepper, point);
}
