/* Loops that wait for the divider, for a library or for the decoders. */
#include "explain/gain.h"
#include "explain/priors.h"
#include "explain/rules/rules.h"
#include "explain/source_line.h"
#include "explain/wording.h"

#include <math.h>

static const double usual =
    0.2; /* of the iterations, in which an instruction must run to be blamed */

static bool is_written(const LoopFacts *own, uint8_t number)
{
    EACH_BLOCK(visit, own)
        for (size_t i = 0; i < visit->block->count; i++)
            if (visit->block->ops[i].writes & REGISTER_BIT(number))
                return true;
    return false;
}

static const char *division_fix(const LoopFacts *own, const Op *op)
{
    bool is_integer = op->operands[0].kind != OPERAND_REGISTER || op->operands[0].number < XMM0;
    const Operand *divisor = &op->operands[op->visible_operands - 1];
    bool is_fixed =
        !is_written(own, divisor->kind == OPERAND_REGISTER ? divisor->number : op->base) &&
        !is_written(own, op->index);
    if (is_integer)
        return is_fixed ? "make the divisor a constant or a power of two, multiply by its "
                          "reciprocal, or wrap a counter with a comparison"
                        : "divide less often, in 32 bits, or by a table of reciprocals";
    return is_fixed ? "multiply by the reciprocal, worked out before the loop"
                    : "share one reciprocal among divisions by the same value, or multiply the "
                      "other side of a comparison";
}

static void check_division(RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    const OpTiming *timings = context->cpu->timings;
    const Op *worst = NULL;
    double most = 0, count = 0, iterations = rule_loop(context, loop)->iterations;
    EACH_BLOCK(visit, own)
        for (const Op *op = visit->block->ops; op < visit->block->ops + visit->block->count; op++) {
            double cycles = op_divides(op) ? visit->executions * timings[op->operation].latency : 0;
            count += cycles > 0 ? visit->executions / iterations : 0;
            worst = cycles > most ? op : worst;
            most = fmax(most, cycles);
        }
    if (!worst || count < usual)
        return;
    rule_report(
        context,
        (Finding){RULE_DIVISION, line_of_division(context, worst, loop),
                  SAY(context,
                      "this %s takes %d cycles, and the divider starts only one every %d; the loop "
                      "has %.2g in each iteration",
                      op_takes_root(worst) ? "square root" : "division",
                      timings[worst->operation].latency, timings[worst->operation].divider, count),
                  op_takes_root(worst) ? "compare or add up the squares, and take the root once"
                                       : division_fix(own, worst)},
        gain_from_experiment(context, loop, (Idealization){.divisions = true}));
}

/* Calls that have the same fix count together, and so do `malloc` and `free`. */
static void check_calls(RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    const BlockFacts *worst = NULL;
    double total = 0;
    EACH_BLOCK(visit, own) {
        if (!visit->is_stepped_over || !visit->block->library || !visit->block->library->fix ||
            !prior_call_is_avoidable(rule_loop(context, loop), visit))
            continue;
        total += visit->library_cycles;
        worst = !worst || visit->library_cycles > 1.1 * worst->library_cycles ? visit : worst;
    }
    if (!worst || worst->executions < usual * rule_loop(context, loop)->iterations)
        return;
    const LibraryFunction *library = worst->block->library;
    bool is_string = library->kind == LIBRARY_SCANS || library->kind == LIBRARY_MEASURES;
    double cycles = loop_cycles(context, loop, false);
    rule_report(
        context,
        (Finding){RULE_COSTLY_CALL, line_of_op(context, worst->block->last),
                  SAY(context,
                      "each call of `%s` takes about %s cycles, and such calls are %.0f%% of the "
                      "loop's time",
                      worst->block->call->name,
                      text_count(context->arena, worst->library_cycles / worst->executions),
                      100 * fmin(total / cycles, 1)),
                  library->fix, is_string ? "the string is long" : NULL},
        gain_from_savings(context, loop, 0, total));
}

static void check_size(RuleContext *context, uint32_t loop)
{
    const LoopFacts *own = rule_loop(context, loop);
    const FetchTable *fetch = &context->cpu->fetch;
    double room =
        fetch->micro_op_cache.sets * fetch->micro_op_cache.ways * fetch->micro_ops_per_way;
    double instructions = (double)loop_size(own), bytes = 0;
    EACH_BLOCK(visit, own)
        bytes += visit->block->cfg->size;
    if (instructions < room / 2)
        return;
    rule_report(
        context,
        (Finding){RULE_LARGE_LOOP, line_of_loop(context, loop),
                  SAY(context,
                      "the body has %s instructions in %s, and the micro-op cache holds at most "
                      "%s, so each iteration is decoded again",
                      text_count(context->arena, instructions), text_bytes(context->arena, bytes),
                      text_count(context->arena, room)),
                  "unroll and inline less, or split the body into several loops"},
        gain_from_experiment(context, loop, (Idealization){.decoding = true}));
}

void check_core(RuleContext *context, uint32_t loop)
{
    check_division(context, loop);
    check_calls(context, loop);
    check_size(context, loop);
}
