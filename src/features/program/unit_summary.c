#include "features/program/unit_summary.h"

#include "features/sized_arrays.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena, scratch;
    const PlacedInstructions *instructions;
    const PredictedFacts *facts;
    const Object *object;
    UnitSummary summary;
    Map names, by_address, addressed;
} SummaryDraft;

static uint32_t add_name(SummaryDraft *draft, const char *name)
{
    size_t fresh = draft->summary.names.count, length = strlen(name);
    size_t offset = *map_slot(&draft->scratch, &draft->names, name, length, fresh);
    for (size_t i = 0; offset == fresh && i <= length; i++)
        LIST_PUSH(draft->arena, &draft->summary.names, name[i]);
    return (uint32_t)offset;
}

static float runs_of_block(const SummaryDraft *draft, uint32_t host, uint32_t block)
{
    uint32_t first = draft->instructions->hosts[host].starts[block];
    return first == INSTRUCTION_NONE ? 0 : draft->facts->instructions[first].runs;
}

static void add_calls(SummaryDraft *draft, uint32_t host)
{
    Code *code = draft->instructions->compiled->code;
    const CfgFunction *cfg = code->functions[host].cfg;
    const PassedValues *passed =
        argument_values_find(&draft->scratch, code, &code->functions[host]);
    float *loop_bytes = ARENA_NEW(&draft->scratch, float, cfg->loops.count);
    for (uint32_t i = 0; i < cfg->blocks.count; i++)
        for (uint32_t loop = cfg->blocks.items[i].loop; loop != CFG_NONE;
             loop = cfg->loops.items[loop].parent)
            loop_bytes[loop] +=
                (float)cfg->blocks.items[i].size * fminf(runs_of_block(draft, host, i), 1);
    for (size_t i = 0; i < cfg->calls.count; i++) {
        const CallEdge *edge = &cfg->calls.items[i];
        CallSummary call = {edge->function, edge->name ? add_name(draft, edge->name) : SUMMARY_NONE,
                            cfg->blocks.items[edge->block].loop,
                            runs_of_block(draft, host, edge->block), .passed = passed[i]};
        if (call.loop != CFG_NONE) {
            call.loop_runs = runs_of_block(draft, host, cfg->loops.items[call.loop].header);
            call.loop_bytes = loop_bytes[call.loop];
        }
        LIST_PUSH(draft->arena, &draft->summary.calls, call);
    }
}

/* A clone, such as f.isra.0, is always static. */
static void add_function(SummaryDraft *draft, uint32_t host)
{
    const CfgFunction *cfg = &draft->object->cfg.functions.items[host];
    const HostFunction *own = &draft->instructions->hosts[host];
    const Signature *signature = types_signature(draft->object->types, cfg->name);
    FunctionSummary function = {
        add_name(draft, cfg->name), signature ? !signature->is_exported : !!strchr(cfg->name, '.'),
        .first_call = (uint32_t)draft->summary.calls.count, (uint32_t)cfg->calls.count,
        .heat = draft->facts->functions[host].heat};
    FactSums sums = {0};
    for (uint32_t i = own->first; i < own->first + own->count; i++) {
        const PlacedInstruction *instruction = &draft->instructions->all.items[i];
        fact_sums_add(&sums, instruction, &draft->facts->instructions[i], NULL, 1);
        function.bytes += (float)instruction->op->length;
        function.live_bytes +=
            (float)instruction->op->length * fminf(draft->facts->instructions[i].runs, 1);
    }
    function.instructions = (float)sums.instructions;
    if (own->count > 0)
        fact_sums_traits(function.traits, &sums);
    LIST_PUSH(draft->arena, &draft->summary.functions, function);
    map_slot(&draft->scratch, &draft->by_address, &cfg->address, sizeof cfg->address, host);
    add_calls(draft, host);
}

static void note_address(SummaryDraft *draft, uint64_t address)
{
    const Image *image = &draft->object->image;
    const ImageLink *link = image_link(image, address);
    const CodeRange *range = link ? NULL : image_range_before(image, address);
    const char *name = link ? link->name : range && range->start == address ? range->name : NULL;
    uint64_t target = link ? link->address : address;
    size_t own;
    if (map_find(&draft->by_address, &target, sizeof target, &own) &&
        own < draft->summary.functions.count)
        draft->summary.functions.items[own].is_address_taken = true;
    else if (name && ++*map_slot(&draft->scratch, &draft->addressed, name, strlen(name), 0) == 1)
        LIST_PUSH(draft->arena, &draft->summary.addressed, add_name(draft, name));
}

/* In its code, and in its variables. A C++ class's table of methods has no debug entry, so those of
 * a linked file are found in any data that holds one of the unit's own functions. */
static void find_taken_addresses(SummaryDraft *draft)
{
    const Image *image = &draft->object->image;
    for (size_t i = 0; i < draft->instructions->all.count; i++) {
        const Op *op = draft->instructions->all.items[i].op;
        if (op->is_absolute && !op_branches(op))
            note_address(draft, (uint64_t)op->displacement);
        else if (op_is_copy(op) && op->operands[1].kind == OPERAND_NUMBER &&
                 op->number > UINT16_MAX)
            note_address(draft, (uint64_t)op->number);
    }
    bool is_linked = image->relocations.count == 0;
    for (const Section *section = image->sections.items;
         section < image->sections.items + image->sections.count; section++)
        for (uint64_t at = -section->address % sizeof at, word;
             !section->is_code && at + sizeof word <= section->size; at += sizeof word) {
            memcpy(&word, section->bytes + at, sizeof word);
            if (word && (is_linked ? map_find(&draft->by_address, &word, sizeof word, NULL)
                                   : image_is_relocated(image, section->address + at)))
                note_address(draft, word);
        }
}

UnitSummary unit_summary_make(Arena *arena, const PlacedInstructions *instructions,
                              const PredictedFacts *facts)
{
    const Object *object = instructions->compiled->code->object;
    SummaryDraft draft = {arena, .instructions = instructions, facts, object};
    for (uint32_t host = 0; host < object->cfg.functions.count; host++)
        add_function(&draft, host);
    find_taken_addresses(&draft);
    for (size_t i = 0; i < object->image.data.count; i++)
        draft.summary.data_bytes += (double)object->image.data.items[i].size;
    arena_free(&draft.scratch);
    return draft.summary;
}

void unit_summary_put(Buffer *out, const UnitSummary *summary)
{
    sized_array_put(out, &summary->data_bytes, sizeof summary->data_bytes);
    SIZED_LIST_PUT(out, &summary->functions);
    SIZED_LIST_PUT(out, &summary->calls);
    SIZED_LIST_PUT(out, &summary->addressed);
    SIZED_LIST_PUT(out, &summary->names);
}

bool unit_summary_take(Bytes bytes, UnitSummary *summary)
{
    size_t size;
    *summary = (UnitSummary){0};
    const void *data_bytes = sized_array_take(&bytes, &size);
    if (size == sizeof summary->data_bytes)
        memcpy(&summary->data_bytes, data_bytes, size);
    SIZED_LIST_TAKE(&bytes, &summary->functions);
    SIZED_LIST_TAKE(&bytes, &summary->calls);
    SIZED_LIST_TAKE(&bytes, &summary->addressed);
    SIZED_LIST_TAKE(&bytes, &summary->names);
    return bytes.bytes != NULL;
}
