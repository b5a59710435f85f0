/* A strand's symbols are its last instruction's properties, then hashes of the forms of its
 * instructions, and then hashes of the words in the names around it. */
#include "features/fact_graph.h"

#include "base/hash.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Raise it when an input changes its meaning. */
enum { FACT_GRAPH_VERSION = 1 };
enum { FORM_SYMBOLS = 1536, WORD_SYMBOLS = 1024, STRUCTURAL = PROPERTY_COUNT + FORM_SYMBOLS };
enum { STRAND_FEATURES = 14, HOST_FEATURES = COARSE_PROPERTIES + 5 };
enum { LONGEST_STRAND = 12, WORD_STEM = 5, MOST_WORDS = 4, FETCH_BYTES = 16 };

typedef enum { LINK_NEXT, LINK_JUMP, LINK_DATA, LINK_LOOP, LINK_KINDS } StrandLink;
typedef enum {
    FORM_ANY,
    FORM_LAST,
    FORM_TEST,
    FORM_TESTED,
    FORM_NUMBER,
    FORM_CONDITION,
    FORM_CONDITION_SIZE,
    FORM_ACCESS,
    FORM_FIELD,
    FORM_CALL,
    FORM_CONSTANT_ADDRESS,
} FormKind;

typedef struct {
    Arena *arena, *scratch;
    const PlacedInstructions *instructions;
    const CodeFunction *function;
    const HostFunction *host;
    LIST(Strand) strands;
    uint32_t *nodes; /* for each of the host's instructions */
    LIST(uint32_t) symbols;
    LIST(Link) links[LINK_KINDS];
} FactDraft;

GgnnShape fact_graph_shape(const Architecture *architecture)
{
    return (GgnnShape){
        STRUCTURAL + WORD_SYMBOLS,
        STRUCTURAL,
        2 * (size_t)LINK_KINDS,
        (size_t)architecture->layers,
        (size_t)architecture->steps,
        {(size_t)architecture->width, 1, SHARE_COUNT, 1, HOST_FEATURES, MARK_COUNT, LOGISTIC_MARKS},
        STRAND_FEATURES};
}

uint64_t fact_graph_fingerprint(void)
{
    const uint32_t sizes[] = {FACT_GRAPH_VERSION, STRUCTURAL,    WORD_SYMBOLS,
                              STRAND_FEATURES,    HOST_FEATURES, MARK_COUNT};
    return hash_bytes(HASH_START, sizes, sizeof sizes);
}

static const PlacedInstruction *instruction_at(const FactDraft *draft, uint32_t index)
{
    return &draft->instructions->all.items[index];
}

static const PlacedInstruction *last_of(const FactDraft *draft, const Strand *strand)
{
    return instruction_at(draft, strand->first + strand->count - 1);
}

static bool has(const PlacedInstruction *instruction, InstructionProperty property)
{
    return instruction->properties.set >> property & 1;
}

static void cut_strands(FactDraft *draft)
{
    const CfgFunction *cfg = draft->function->cfg;
    Strand strand = {draft->host->first};
    draft->nodes = ARENA_NEW(draft->scratch, uint32_t, draft->host->count);
    for (uint32_t i = 0; i < draft->host->count; i++) {
        const PlacedInstruction *instruction = instruction_at(draft, draft->host->first + i);
        const CodeBlock *block = &draft->function->blocks[instruction->block];
        uint32_t loop = block->cfg->loop;
        draft->nodes[i] = (uint32_t)draft->strands.count;
        strand.heads_loop |= instruction->op == block->ops && loop != CFG_NONE &&
                             cfg->loops.items[loop].header == instruction->block;
        strand.ends_in_branch = has(instruction, PROPERTY_BRANCH);
        strand.can_mispredict = strand.ends_in_branch || op_is_indirect(instruction->op);
        strand.ends_in_access =
            has(instruction, PROPERTY_LOADS) || has(instruction, PROPERTY_STORES);
        if (++strand.count < LONGEST_STRAND && !strand.ends_in_access &&
            instruction->op != block->last)
            continue;
        LIST_PUSH(draft->scratch, &draft->strands, strand);
        strand = (Strand){strand.first + strand.count};
    }
}

/* ---- Symbols ---- */

static void add_form(FactDraft *draft, FormKind kind, uint64_t first, uint64_t second)
{
    uint64_t words[] = {kind, first, second};
    LIST_PUSH(draft->scratch, &draft->symbols,
              PROPERTY_COUNT +
                  (uint32_t)((hash_bytes(HASH_START, words, sizeof words) >> 20) % FORM_SYMBOLS));
}

/* Zydis numbers its mnemonics anew in each release. */
static void add_op(FactDraft *draft, FormKind kind, const Op *op)
{
    const char *mnemonic = ZydisMnemonicGetString((ZydisMnemonic)op->mnemonic);
    add_form(draft, kind, hash_bytes(HASH_START, mnemonic, strlen(mnemonic)),
             (uint64_t)op->operands[0].size << 8 | op->operands[0].kind << 4U |
                 op->operands[1].kind);
}

/* Small numbers stand for themselves, and others for their size and whether they are round. */
static uint64_t class_of(int64_t number, int64_t most_exact)
{
    uint64_t bits = (uint64_t)number;
    if (number >= -1 && number <= most_exact)
        return bits;
    if (number < 0)
        return UINT32_MAX;
    return 1000 + 4 * (uint64_t)((64 - __builtin_clzll(bits)) / 3) +
           2 * (uint64_t)((bits & (bits - 1)) == 0) + ((bits & (bits + 1)) == 0);
}

static void add_test(FactDraft *draft, const PlacedInstruction *branch)
{
    const Op *test = branch->properties.inputs[0];
    if (!test)
        return;
    const PlacedInstruction *tester = instructions_at(draft->instructions, test->address);
    bool has_number = test->operands[1].kind == OPERAND_NUMBER;
    bool is_self = test->operands[1].kind == OPERAND_REGISTER &&
                   test->operands[0].number == test->operands[1].number;
    add_op(draft, FORM_TEST, test);
    if (tester && tester->properties.inputs[0])
        add_op(draft, FORM_TESTED, tester->properties.inputs[0]);
    if (has_number)
        add_form(draft, FORM_NUMBER, test->operands[0].size == 1,
                 class_of(test->number, test->operands[0].size == 1 ? 'A' : 8));
    uint64_t against = has_number ? class_of(test->number, 1) : is_self ? 0 : UINT16_MAX;
    add_form(draft, FORM_CONDITION, branch->op->condition,
             against <= 1 || against >= UINT16_MAX ? against : 2);
    add_form(draft, FORM_CONDITION_SIZE, branch->op->condition,
             2U * test->operands[0].size + (against == 0));
}

/* Words end at anything but a letter, and before a capital that follows a small letter. */
static void add_words(FactDraft *draft, const char *name, uint64_t role)
{
    size_t words = 0;
    for (const char *at = name; at && *at && *at != '.' && *at != '<' && words < MOST_WORDS;) {
        uint64_t hash = hash_bytes(HASH_START, &role, sizeof role);
        size_t length = 0;
        for (; isalpha((unsigned char)at[length]) &&
               !(length > 0 && isupper((unsigned char)at[length]) &&
                 islower((unsigned char)at[length - 1]));
             length++)
            if (length < WORD_STEM)
                hash = hash_bytes(hash, &(char){(char)tolower((unsigned char)at[length])}, 1);
        if (length >= 3) {
            LIST_PUSH(draft->scratch, &draft->symbols,
                      STRUCTURAL + (uint32_t)((hash >> 20) % WORD_SYMBOLS));
            words++;
        }
        at += length > 0 ? length : 1;
    }
}

static void add_call(FactDraft *draft, const CodeBlock *block)
{
    const Cfg *cfg = &draft->instructions->compiled->code->object->cfg;
    const CallEdge *call = block->call;
    const CfgFunction *callee =
        call->function == CFG_NONE ? NULL : &cfg->functions.items[call->function];
    uint64_t kind = !callee                          ? block->library->kind
                    : callee == draft->function->cfg ? UINT8_MAX
                                                     : UINT16_MAX + (callee->loops.count > 0);
    add_form(draft, FORM_CALL, kind, call->is_tail);
    add_words(draft, callee ? callee->name : call->name, 1);
}

static void add_symbols(FactDraft *draft, const Strand *strand)
{
    const Image *image = &draft->instructions->compiled->code->object->image;
    const PlacedInstruction *last = last_of(draft, strand);
    const CodeBlock *block = &draft->function->blocks[last->block];
    const Op *op = last->op;
    for (uint64_t set = last->properties.set; set; set &= set - 1)
        LIST_PUSH(draft->scratch, &draft->symbols, (uint32_t)__builtin_ctzll(set));
    for (const Op *each = op + 1 - strand->count; each <= op; each++) {
        const Section *section =
            each->is_absolute ? image_section(image, (uint64_t)each->displacement) : NULL;
        add_op(draft, each == op ? FORM_LAST : FORM_ANY, each);
        if (section && section->is_constant && !section->is_code)
            add_form(draft, FORM_CONSTANT_ADDRESS, each->loads, 0);
    }
    if (strand->ends_in_branch)
        add_test(draft, last);
    if (strand->ends_in_access) {
        add_form(draft, FORM_ACCESS, op->index == NO_REGISTER ? 0 : op->scale, op->size);
        add_form(draft, FORM_FIELD, op->is_absolute ? UINT16_MAX : class_of(op->displacement, 1),
                 0);
    }
    if (block->call && op == block->last)
        add_call(draft, block);
    add_words(draft,
              last->owner == INSTRUCTION_NONE ? draft->function->cfg->name
                                              : draft->instructions->owners.items[last->owner].name,
              0);
}

/* ---- Numbers, which lie roughly between -2 and 2 ---- */

static float *describe_strand(float *out, const FactDraft *draft, const Strand *strand)
{
    const PlacedInstruction *first = instruction_at(draft, strand->first),
                            *last = last_of(draft, strand);
    const CodeBlock *block = &draft->function->blocks[last->block];
    const float *metrics = last->metrics;
    uint64_t end = last->op->address + last->op->length;
    uint64_t place = (end - draft->function->cfg->address) % FETCH_BYTES;
    *out++ = logf((float)strand->count);
    *out++ = (float)(end - first->op->address) / (float)strand->count / 2 - 2;
    *out++ = metrics[METRIC_BLOCK_SIZE] - 2;
    *out++ = log1pf(metrics[METRIC_LOOP_DEPTH]);
    *out++ = metrics[METRIC_LOOP_SIZE] / 3;
    *out++ = metrics[METRIC_NEST_SIZE] / 3;
    *out++ = metrics[METRIC_KNOWN_TRIPS] / 3;
    *out++ = fmaxf(-2, fminf(metrics[METRIC_RUNS_A_CALL] / 4, 3));
    *out++ = metrics[METRIC_VARIABLE_SIZE] / 6;
    *out++ = 2.0F * (float)strand->heads_loop;
    *out++ =
        first->op == block->ops ? log1pf((float)block->cfg->features[FEATURE_PREDECESSORS]) : 0;
    *out++ = last->op == block->last ? log1pf((float)block->cfg->features[FEATURE_SUCCESSORS]) : 0;
    *out++ = 2.0F * (float)(strand->first == draft->host->first);
    *out++ = op_branches(last->op) && place < last->op->length + 3U * strand->ends_in_branch;
    return out;
}

static const float *describe_host(const FactDraft *draft)
{
    const CfgFunction *cfg = draft->function->cfg;
    float *context = ARENA_NEW(draft->arena, float, HOST_FEATURES);
    float *out = mix_describe(context, &draft->host->mix, COARSE_PROPERTIES), depth = 0;
    for (size_t i = 0; i < COARSE_PROPERTIES; i++)
        context[i] = 4 * context[i] - 1;
    for (size_t i = 0; i < draft->host->callers.count; i++)
        depth =
            fmaxf(depth,
                  instruction_at(draft, draft->host->callers.items[i])->metrics[METRIC_LOOP_DEPTH]);
    *out++ = logf((float)draft->host->count) - 4;
    *out++ = log1pf((float)cfg->loops.count);
    *out++ = log1pf((float)cfg->calls.count) - 1;
    *out++ = log1pf((float)draft->host->callers.count);
    *out = log1pf(depth);
    return context;
}

/* ---- Edges ---- */

static void link_to(FactDraft *draft, StrandLink kind, uint32_t from_instruction, uint32_t to_node)
{
    uint32_t index = from_instruction - draft->host->first;
    if (from_instruction == INSTRUCTION_NONE || index >= draft->host->count)
        return;
    Link link = {draft->nodes[index], to_node};
    size_t count = draft->links[kind].count;
    if ((link.from != link.to || kind == LINK_JUMP) &&
        (count == 0 || memcmp(&draft->links[kind].items[count - 1], &link, sizeof link) != 0))
        LIST_PUSH(draft->scratch, &draft->links[kind], link);
}

static void add_links(FactDraft *draft, uint32_t node)
{
    const Strand *strand = &draft->strands.items[node];
    const PlacedInstruction *last = last_of(draft, strand);
    const CodeBlock *block = &draft->function->blocks[last->block];
    const uint32_t *starts = draft->host->starts;
    for (const PlacedInstruction *each = last + 1 - strand->count; each <= last; each++)
        for (size_t i = 0; i < COUNT_OF(each->properties.inputs) && each->properties.inputs[i];
             i++) {
            const PlacedInstruction *input =
                instructions_at(draft->instructions, each->properties.inputs[i]->address);
            if (input)
                link_to(draft, LINK_DATA, (uint32_t)(input - draft->instructions->all.items), node);
        }
    if (block->cfg->loop != CFG_NONE && last->op == block->last)
        link_to(draft, LINK_LOOP,
                starts[draft->function->cfg->loops.items[block->cfg->loop].header], node);
    if (last->op != block->last) {
        link_to(draft, LINK_NEXT, strand->first, node + 1);
        return;
    }
    size_t count;
    const FlowEdge *edges = code_edges(draft->function, last->block, &count);
    for (size_t i = 0; i < count; i++)
        if (starts[edges[i].to] != INSTRUCTION_NONE)
            link_to(draft,
                    edges[i].kind == FLOW_NEXT || (count == 1 && !block->has_table) ? LINK_NEXT
                                                                                    : LINK_JUMP,
                    strand->first, draft->nodes[starts[edges[i].to] - draft->host->first]);
}

FactGraph fact_graph_build(Arena *arena, Arena *scratch, const PlacedInstructions *instructions,
                           uint32_t host)
{
    FactDraft draft = {arena, scratch, instructions, &instructions->compiled->code->functions[host],
                       &instructions->hosts[host]};
    if (draft.host->count == 0)
        return (FactGraph){0};
    cut_strands(&draft);
    size_t count = draft.strands.count;
    uint32_t *starts = ARENA_NEW(arena, uint32_t, count + 1);
    uint32_t *groups = ARENA_NEW(arena, uint32_t, count);
    float *features = ARENA_NEW(arena, float, (count * STRAND_FEATURES)), *out = features;
    for (uint32_t node = 0; node < count; node++) {
        add_symbols(&draft, &draft.strands.items[node]);
        starts[node + 1] = (uint32_t)draft.symbols.count;
        groups[node] = node;
        out = describe_strand(out, &draft, &draft.strands.items[node]);
        add_links(&draft, node);
    }
    Relation *relations = ARENA_NEW(arena, Relation, 2 * (size_t)LINK_KINDS);
    for (StrandLink kind = 0; kind < LINK_KINDS; kind++)
        encode_links(arena, scratch, draft.links[kind].items, draft.links[kind].count, count,
                     relations + 2 * (size_t)kind);
    size_t symbol_bytes = draft.symbols.count * sizeof(uint32_t);
    return (FactGraph){
        (const Strand *)arena_copy(arena, draft.strands.items, count * sizeof(Strand)),
        {count,
         starts,
         (const uint32_t *)arena_copy(arena, draft.symbols.items, symbol_bytes),
         relations,
         {count, groups},
         features,
         describe_host(&draft)}};
}
