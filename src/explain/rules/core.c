/* Loops that wait for the divider, for a library or for the decoders. */
#include "explain/rule_context.h"

#include <math.h>

static const double usual = 0.2; /* of the rounds, in which an instruction must run to be blamed */

static bool is_written(const Visits *visits, uint8_t number)
{
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++)
        for (size_t i = 0; i < visit->block->count; i++)
            if (visit->block->ops[i].writes & REGISTER_BIT(number))
                return true;
    return false;
}

static const char *division_fix(const Visits *visits, const Op *op)
{
    bool is_integer = op->operands[0].kind != OPERAND_REGISTER || op->operands[0].number < XMM0;
    const Operand *divisor = &op->operands[op->visible_operands - 1];
    bool is_fixed =
        !is_written(visits, divisor->kind == OPERAND_REGISTER ? divisor->number : op->base) &&
        !is_written(visits, op->index);
    if (is_integer)
        return is_fixed ? "make the divisor a constant or a power of two, multiply by its "
                          "reciprocal, or wrap a counter with a comparison"
                        : "divide less often, in 32 bits, or by a table of reciprocals";
    return is_fixed ? "multiply by the reciprocal, worked out before the loop"
                    : "share one reciprocal among divisions by the same value, or multiply the "
                      "other side of a comparison";
}

static void check_division(RuleContext *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const OpTiming *timings = inquiry->analysis->cpu->timings;
    const Op *worst = NULL;
    double most = 0, count = 0, rounds = inquiry->trace->nests.items[nest].iterations;
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++)
        for (const Op *op = visit->block->ops; op < visit->block->ops + visit->block->count; op++) {
            double own = op_divides(op) ? visit->executions * timings[op->operation].latency : 0;
            count += own > 0 ? visit->executions / rounds : 0;
            worst = own > most ? op : worst;
            most = fmax(most, own);
        }
    if (!worst || count < usual)
        return;
    inquiry_report(
        inquiry,
        (Finding){RULE_DIVISION, inquiry_division_line(inquiry, nest, inquiry_line(inquiry, worst)),
                  SAY(inquiry,
                      "this %s takes %d cycles, and the divider starts only one every %d; the loop "
                      "has %.2g a round",
                      op_takes_root(worst) ? "square root" : "division",
                      timings[worst->operation].latency, timings[worst->operation].divider, count),
                  op_takes_root(worst) ? "compare or add up the squares, and take the root once"
                                       : division_fix(visits, worst)},
        inquiry_gain(inquiry, nest, (Idealization){.divisions = true}));
}

/* A call that compares, moves or transfers is often the very work of its loop. It is blamed only in
 * a loop that does little else, and is no search of its own; and a transfer only if it is small. */
static bool is_avoidable(const RuleContext *inquiry, uint32_t nest, const Visit *visit)
{
    const LibraryFunction *library = visit->block->library;
    const Nest *own = &inquiry->trace->nests.items[nest];
    bool is_bare = inquiry_instructions(inquiry, nest) <= BARE_BODY;
    switch (library->kind) {
    case LIBRARY_SEARCHES:
        return is_bare && (!own->data_exit || own->breaks);
    case LIBRARY_MOVES:
        return is_bare;
    case LIBRARY_TRANSFERS:
        return is_bare && visit->extra_cycles < 1.02 * library->cycles * visit->executions;
    default:
        return true;
    }
}

/* Calls that have the same fix count together, and so do `malloc` and `free`. */
static void check_calls(RuleContext *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const Visit *worst = NULL;
    double total = 0;
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++) {
        if (!visit->is_stepped_over || !visit->block->library || !visit->block->library->fix ||
            !is_avoidable(inquiry, nest, visit))
            continue;
        total += visit->extra_cycles;
        worst = !worst || visit->extra_cycles > 1.1 * worst->extra_cycles ? visit : worst;
    }
    if (!worst || worst->executions < usual * inquiry->trace->nests.items[nest].iterations)
        return;
    const LibraryFunction *library = worst->block->library;
    bool is_string = library->kind == LIBRARY_SCANS || library->kind == LIBRARY_MEASURES;
    double cycles = inquiry_cycles(inquiry, nest, false);
    inquiry_report(
        inquiry,
        (Finding){RULE_COSTLY_CALL, inquiry_line(inquiry, worst->block->last),
                  SAY(inquiry,
                      "each call of `%s` takes about %s cycles, and such calls are %.0f%% of the "
                      "loop's time",
                      worst->block->call->name,
                      text_count(inquiry->arena, worst->extra_cycles / worst->executions),
                      100 * fmin(total / cycles, 1)),
                  library->fix, is_string ? "the string is long" : NULL},
        inquiry_saving(inquiry, nest, 0, total));
}

static void check_size(RuleContext *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const FetchTable *fetch = &inquiry->analysis->cpu->fetch;
    double room =
        fetch->micro_op_cache.sets * fetch->micro_op_cache.ways * fetch->micro_ops_per_way;
    double instructions = (double)inquiry_instructions(inquiry, nest), bytes = 0;
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++)
        bytes += visit->block->cfg->size;
    if (instructions < room / 2)
        return;
    inquiry_report(
        inquiry,
        (Finding){RULE_LARGE_LOOP, inquiry_loop_line(inquiry, nest),
                  SAY(inquiry,
                      "the body has %s instructions in %s, and the micro-op cache holds at most "
                      "%s, so each round is decoded anew",
                      text_count(inquiry->arena, instructions), text_bytes(inquiry->arena, bytes),
                      text_count(inquiry->arena, room)),
                  "unroll and inline less, or split the body into several loops"},
        inquiry_gain(inquiry, nest, (Idealization){.decoding = true}));
}

void check_core(RuleContext *inquiry, uint32_t nest)
{
    check_division(inquiry, nest);
    check_calls(inquiry, nest);
    check_size(inquiry, nest);
}
