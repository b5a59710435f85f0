/* The instructions that a function executed, in the order of their addresses, each below the line
 * that it came from. An inlined function is shown once for each function that holds it. */
#include "report/annotate/annotate.h"

#include "base/number_text.h"
#include "base/text.h"
#include "report/labels.h"
#include "report/quoting.h"
#include "report/rows.h"

#include <inttypes.h>
#include <string.h>

static const double least_instruction = 0.005; /* of all that are listed with it */

enum {
    COUNT_WIDTH = 14,
    RATE_WIDTH = 8,
    ADDRESS_WIDTH = 7,
    CONTEXT_INSTRUCTIONS = 4,
    DEEPEST_BAR = 8
};

typedef LIST(const AssemblyInstruction *) InstructionList;

typedef struct {
    CostTable table;
    const Assembly *assembly;
    const FunctionResult **functions; /* for each of the assembly's */
    Sources sources;
    bool has_l3_misses;
} AssemblyView;

static int64_t function_of(const AssemblyView *view, int64_t scope)
{
    return view->assembly->scopes.items[scope].function;
}

static bool is_inside(const AssemblyView *view, int64_t scope, const FunctionResult *function)
{
    for (; scope != NO_VALUE; scope = view->assembly->scopes.items[scope].outer)
        if (view->functions[function_of(view, scope)] == function)
            return true;
    return false;
}

static int64_t holder_of(const AssemblyView *view, const AssemblyInstruction *instruction)
{
    return function_of(view, assembly_holder(view->assembly, instruction->scope));
}

static int margin_of(const AssemblyView *view)
{
    return 8 + STALL_WIDTH + COUNT_WIDTH + RATE_WIDTH * (2 + view->has_l3_misses) + 1 +
           ADDRESS_WIDTH;
}

static void put_rate(const CostTable *table, int64_t count, int64_t executions)
{
    double rate = executions > 0 ? (double)count / (double)executions : 0;
    if (rate >= 0.0005)
        buffer_format(table->out, " %*.*f%%", RATE_WIDTH - 2, rate < 0.0995, 100 * rate);
    else
        buffer_format(table->out, "%*s", RATE_WIDTH, "");
}

static void put_loops(const CostTable *table, int64_t depth)
{
    buffer_put_char(table->out, ' ');
    for (int64_t i = 0; i < depth && i < DEEPEST_BAR; i++)
        buffer_put(table->out, "| ");
}

static void put_remark(const AssemblyView *view, int64_t depth, const char *text)
{
    const CostTable *table = &view->table;
    buffer_format(table->out, "%*s", margin_of(view), "");
    put_loops(table, depth);
    buffer_format(table->out, "%s%s%s\n", table->colour ? DIM : "", text,
                  table->colour ? PLAIN : "");
}

static void put_source(AssemblyView *view, const FunctionResult *listed,
                       const AssemblyInstruction *instruction)
{
    Arena *arena = view->table.arena;
    int64_t index = function_of(view, instruction->scope);
    const FunctionResult *function = view->functions[index];
    FunctionPlace place = view->assembly->functions.items[index];
    const char *text = function
                           ? quote_line(&view->sources, function,
                                        quote_open(&view->sources, view->table.result, function),
                                        (int)instruction->line)
                           : NULL;
    text = text ? text + strspn(text, " \t") : "";
    const char *where =
        function == listed
            ? arena_format(arena, "%" PRId64, instruction->line)
            : arena_format(arena, "%s, in %s", label_place(arena, place, (int)instruction->line),
                           label_of(arena, place.name, view->table.view.full_names));
    put_remark(view, instruction->loop_depth,
               arena_format(arena, "# %s%s%s", where, *text ? ": " : "",
                            prose_quote(arena, text, REPORT_WIDTH)));
}

static void put_instruction(const AssemblyView *view, const AssemblyInstruction *instruction,
                            bool is_costly)
{
    const CostTable *table = &view->table;
    const RunCost *cost = &instruction->cost;
    int64_t executions = cost->of[COST_INSTRUCTIONS];
    Shares shares;
    cost_put_weight(table, cost_weight(table, cost));
    cost_put_stall(table, is_costly && run_cost_shares(cost, &shares) ? &shares : NULL,
                   is_costly && cost->of[COST_KERNEL_CYCLES] > cost->of[COST_CYCLES]);
    buffer_format(table->out, " %*s", COUNT_WIDTH - 1,
                  text_count(table->arena, (double)executions));
    put_rate(table, instruction->l1_misses, executions);
    if (view->has_l3_misses)
        put_rate(table, instruction->l3_misses, executions);
    put_rate(table, instruction->mispredicts, executions);
    buffer_format(table->out, " %*" PRIx64, ADDRESS_WIDTH, (uint64_t)instruction->address);
    put_loops(table, instruction->loop_depth);
    buffer_format(table->out, "%s\n", text_printable(table->arena, instruction->text));
}

static const char *describe_loop(Arena *arena, const AssemblyInstruction *header)
{
    if (header->loop_entries == 0)
        return "+- loop, too long for the sample to count its trips";
    double trips = (double)header->cost.of[COST_INSTRUCTIONS] / (double)header->loop_entries;
    return arena_format(arena, "+- loop of about %.*f trips", trips < 9.95, trips);
}

static void put_listing(AssemblyView *view, const FunctionResult *function,
                        const AssemblyInstruction *const *items, size_t count, int64_t time)
{
    const CostTable *table = &view->table;
    bool *matters = ARENA_NEW(table->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        matters[i] = (double)run_cost_time(&items[i]->cost) >= least_instruction * (double)time;
    const bool *shown = annotate_choose_rows(table, matters, count, CONTEXT_INSTRUCTIONS);
    for (size_t i = 0, hidden = 0; i < count; i++) {
        const AssemblyInstruction *own = items[i],
                                  *last = i > 0 && shown[i - 1] ? items[i - 1] : NULL;
        hidden = shown[i] ? 0 : hidden + 1;
        if (!shown[i] && (i + 1 == count || shown[i + 1]))
            put_remark(view, 0,
                       arena_format(table->arena, ": %zu instructions that cost little", hidden));
        if (!shown[i])
            continue;
        if (last && last->address + last->size != own->address)
            put_remark(view,
                       last->loop_depth < own->loop_depth ? last->loop_depth : own->loop_depth,
                       "...");
        if (own->loop_entries != NO_VALUE)
            put_remark(view, own->loop_depth - 1, describe_loop(table->arena, own));
        if (own->line > 0 && (!last || last->line != own->line ||
                              function_of(view, last->scope) != function_of(view, own->scope)))
            put_source(view, function, own);
        put_instruction(view, own, matters[i]);
    }
}

static void put_function(AssemblyView *view, const FunctionResult *function)
{
    const CostTable *table = &view->table;
    InstructionList list = {0};
    int64_t time = 0;
    view->has_l3_misses = false;
    for (const AssemblyInstruction *each = view->assembly->instructions.items;
         each < view->assembly->instructions.items + view->assembly->instructions.count; each++) {
        if (!is_inside(view, each->scope, function))
            continue;
        LIST_PUSH(table->arena, &list, each);
        time += run_cost_time(&each->cost);
        view->has_l3_misses |= each->l3_misses > 0;
    }
    annotate_put_heading(table, function);
    if (list.count == 0)
        prose_put(table->out, 2,
                  arena_format(table->arena,
                               "  A run keeps the assembly of code with %.2f%% of its cycles. "
                               "`perfcast measure --function NAME --by instruction` gives any.",
                               100 * LEAST_ASSEMBLY_WEIGHT));
    else
        buffer_format(table->out, "\n %7s  %-*s%*s%*s%s%*s %*s\n", "Cycles", STALL_WIDTH - 2,
                      "Stall", COUNT_WIDTH, "Executed", RATE_WIDTH, "L1 miss",
                      view->has_l3_misses ? " L3 miss" : "", RATE_WIDTH, "Mispred", ADDRESS_WIDTH,
                      "Address");
    for (size_t first = 0, end = 1; first < list.count; end++) {
        int64_t holder = holder_of(view, list.items[first]);
        if (end < list.count && holder_of(view, list.items[end]) == holder)
            continue;
        if (view->functions[holder] != function)
            buffer_format(table->out, "  Inlined in %s:\n",
                          label_of(table->arena, view->assembly->functions.items[holder].name,
                                   table->view.full_names));
        put_listing(view, function, list.items + first, end - first, time);
        first = end;
    }
    buffer_put_char(table->out, '\n');
}

static void put_csv_row(const AssemblyView *view, const AssemblyInstruction *instruction)
{
    const CostTable *table = &view->table;
    const FunctionPlace *places = view->assembly->functions.items;
    const FunctionPlace *own = &places[function_of(view, instruction->scope)],
                        *holder = &places[holder_of(view, instruction)];
    const char *texts[] = {holder->object, holder->name, own->name, own->file, instruction->text};
    buffer_format(table->out, "0x%" PRIx64, (uint64_t)instruction->address);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_put_char(table->out, ',');
        csv_put_cell(table->out, texts[i]);
    }
    int64_t counts[] = {instruction->line,         instruction->loop_depth,
                        instruction->loop_entries, instruction->mispredicts,
                        instruction->l1_misses,    instruction->l3_misses};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        cost_put_csv_count(table, counts[i]);
    cost_put_csv(table, &instruction->cost);
}

static void put_csv(const AssemblyView *view, const Listing *chosen)
{
    const View *options = &view->table.view;
    buffer_put(view->table.out, "address,object,holder,name,file,text,line,loop_depth,loop_entries,"
                                "mispredicts,l1_misses,l3_misses");
    cost_put_csv_headings(&view->table, "executions");
    for (const AssemblyInstruction *each = view->assembly->instructions.items;
         each < view->assembly->instructions.items + view->assembly->instructions.count; each++) {
        bool is_chosen = !options->function && (options->rows == 0 || options->rows == SIZE_MAX);
        for (size_t i = 0; !is_chosen && i < chosen->rows.count; i++)
            is_chosen = is_inside(view, each->scope, chosen->rows.items[i].function);
        if (is_chosen)
            put_csv_row(view, each);
    }
}

void report_assembly(CostTable table, bool as_csv)
{
    const Assembly *assembly = table.result->assembly;
    AssemblyView view = {table,
                         assembly,
                         run_find_functions(table.arena, table.result, &assembly->functions),
                         {table.arena}};
    View choice = {.function = table.view.function};
    if (!choice.function)
        choice.rows = table.view.rows && table.view.rows != SIZE_MAX ? table.view.rows : 1;
    Listing chosen = rows_list(table.arena, table.result, choice);
    if (as_csv) {
        put_csv(&view, &chosen);
        return;
    }
    for (size_t i = 0; i < chosen.rows.count; i++)
        put_function(&view, chosen.rows.items[i].function);
    cost_put_notes(&table, "Executions are exact. The rest is from a sample, and rates are for "
                           "each execution. Recovery from a mispredict counts for the instruction "
                           "that runs next. A bar marks each loop, and ... code that did not run "
                           "or is another function's. --top 0 shows every instruction.");
}
