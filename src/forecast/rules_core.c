/* Loops that wait for a chain of results, for the divider, for a library or for the decoders. */
#include "forecast/inquiry.h"

#include <math.h>

static const double usual = 0.2; /* of the rounds, in which an instruction must run to be blamed */
static const double binding =
    0.5; /* of a round's time, that a chain must take to be worth a replay */

static double round_cycles(Inquiry *inquiry, uint32_t nest)
{
    return inquiry_cycles(inquiry, nest, false) / inquiry->trace->nests.items[nest].iterations;
}

static bool is_float_step(const Op *op)
{
    return op->operation == OPERATION_FLOAT_ADD || op->operation == OPERATION_FLOAT_MULTIPLY ||
           op->operation == OPERATION_FLOAT_COMPARE || op->operation == OPERATION_MULTIPLY_ADD;
}

/* Only one kind of operation, whose results nothing else needs, can be put in another order. */
static void check_reduction(Inquiry *inquiry, uint32_t nest, const Chain *chain)
{
    const Op *step = NULL;
    for (const ChainLink *link = chain->links.items; link < chain->links.items + chain->links.count;
         link++) {
        if (link->is_shared || link->is_forwarded || link->is_chased ||
            !(op_is_copy(link->op) ||
              (is_float_step(link->op) && (!step || step->operation == link->op->operation))))
            return;
        step = step || op_is_copy(link->op) ? step : link->op;
    }
    if (!step)
        return;
    const char *what = step->operation == OPERATION_FLOAT_MULTIPLY  ? "multiplication"
                       : step->operation == OPERATION_FLOAT_COMPARE ? "minimum or maximum"
                                                                    : "addition";
    inquiry_report(inquiry,
                   (Finding){RULE_REDUCTION_CHAIN, inquiry_line(inquiry, step),
                             SAY(inquiry,
                                 "each floating-point %s waits %d cycles for the one before, and "
                                 "the compiler may not reorder them",
                                 what, inquiry->study->cpu->timings[step->operation].latency),
                             "keep four accumulators and combine them after the loop, or allow "
                             "that with -ffast-math",
                             "a slightly different rounding is acceptable"},
                   inquiry_gain(inquiry, nest, (Relief){.float_latency = true}));
}

/* What the compiler keeps on the stack is not the programmer's to move. */
static void check_forwarding(Inquiry *inquiry, uint32_t nest, const Chain *chain)
{
    const ChainLink *link = chain->links.items, *end = link + chain->links.count;
    while (link < end && !(link->is_forwarded && link->stream != TRACE_NONE))
        link++;
    if (link == end)
        return;
    const Stream *stream = &inquiry->trace->streams.items[link->stream];
    const char *name = stream->input >= 0 && stream->is_single
                           ? SAY(inquiry, "`%s`", inquiry->world->inputs.items[stream->input].name)
                           : inquiry_region(inquiry, stream->region);
    Finding finding = {
        RULE_STORE_LOAD_CHAIN, inquiry_line(inquiry, link->op),
        SAY(inquiry,
            "each round loads from %s what the last one stored, which makes a chain of %.0f cycles",
            name, chain->cycles),
        "carry the value in a local variable, and store it when it is finished"};
    double most = inquiry->study->cpu->core.forward_latency + 1, saved[2];
    if (stream->origins & inquiry->world->arrays && !stream->is_single) {
        most = chain->cycles * 3 / 4;
        finding.fix = "count into four tables in turn, and add them up after the loop";
        finding.assumes = SAY(inquiry, "%s often has the same value several times in a row",
                              inquiry_data(inquiry, stream->origins));
    }
    for (int is_friendly = 0; is_friendly < 2; is_friendly++)
        saved[is_friendly] =
            fmin(most * inquiry->trace->nests.items[nest].iterations,
                 inquiry_saved(inquiry, nest, is_friendly, (Relief){.forwarding = true}));
    inquiry_report(inquiry, finding, inquiry_saving(inquiry, nest, saved[true], saved[false]));
}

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

static void check_division(Inquiry *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const Timing *timings = inquiry->study->cpu->timings;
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
        (Finding){RULE_DIVISION, inquiry_line(inquiry, worst),
                  SAY(inquiry,
                      "this %s takes %d cycles, and the divider starts only one every %d; the loop "
                      "has %.2g a round",
                      op_takes_root(worst) ? "square root" : "division",
                      timings[worst->operation].latency, timings[worst->operation].divider, count),
                  op_takes_root(worst) ? "compare or add up the squares, and take the root once"
                                       : division_fix(visits, worst)},
        inquiry_gain(inquiry, nest, (Relief){.divisions = true}));
}

/* Calls that have the same fix count together, and so do `malloc` and `free`. */
static void check_calls(Inquiry *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const Visit *worst = NULL;
    double total = 0;
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++) {
        if (!visit->is_stepped_over || !visit->block->library || !visit->block->library->fix)
            continue;
        total += visit->extra_cycles;
        worst = !worst || visit->extra_cycles > 1.1 * worst->extra_cycles ? visit : worst;
    }
    if (!worst || worst->executions < usual * inquiry->trace->nests.items[nest].iterations)
        return;
    const LibraryFunction *library = worst->block->library;
    double cycles = inquiry_cycles(inquiry, nest, false);
    inquiry_report(
        inquiry,
        (Finding){RULE_COSTLY_CALL, inquiry_line(inquiry, worst->block->last),
                  SAY(inquiry,
                      "each call of `%s` takes about %s cycles, and such calls are %.0f%% of the "
                      "loop's time",
                      worst->block->call->name,
                      text_count(inquiry->arena, worst->extra_cycles / worst->executions),
                      100 * total / cycles),
                  library->fix, library->cycles_per_byte > 0 ? "the string is long" : NULL},
        inquiry_saving(inquiry, nest, 0, total));
}

static void check_size(Inquiry *inquiry, uint32_t nest)
{
    const Visits *visits = &inquiry->visits[nest];
    const FetchTable *fetch = &inquiry->study->cpu->fetch;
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
        inquiry_gain(inquiry, nest, (Relief){.decoding = true}));
}

void check_core(Inquiry *inquiry, uint32_t nest)
{
    const Chain *chain = inquiry_chain(inquiry, nest);
    if (chain->cycles > binding * round_cycles(inquiry, nest)) {
        check_reduction(inquiry, nest, chain);
        check_forwarding(inquiry, nest, chain);
    }
    check_division(inquiry, nest);
    check_calls(inquiry, nest);
    check_size(inquiry, nest);
}
