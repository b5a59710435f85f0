/* Simple loops that the compiler left scalar, and loads that it repeats for fear of a store. No
 * vector code exists to replay, so the gain is that of the lanes, as far as memory allows. */
#include "explain/rule_context.h"

#include <math.h>

enum { VECTOR_BYTES = 16, LEAST_TRIPS = 32, LONGEST_BODY = 40 };
static const double lane_yield = 0.8, longest_chain = 2.5;

typedef struct {
    int first_line, last_line;
    double instructions; /* of a round */
    unsigned widest;     /* element, in bytes */
    bool is_packed, has_calls;
    bool is_regular; /* every access goes from one element to the next, or stays put */
    bool chooses;
    int untold; /* accesses that are no stream's, such as those to a nameless table */
    const Stream *load, *store; /* that move */
    const Stream *reload;       /* it stays, and is loaded in each round */
    double reloads, memory_cycles;
} Body;

static void read_code(const RuleContext *inquiry, uint32_t nest, Body *body)
{
    const Visits *visits = &inquiry->visits[nest];
    for (const Visit *visit = visits->items; visit < visits->items + visits->count; visit++) {
        body->instructions +=
            visit->block->count * visit->executions / inquiry->trace->nests.items[nest].iterations;
        body->has_calls |= visit->block->call != NULL;
        for (const Op *op = visit->block->ops; op < visit->block->ops + visit->block->count; op++) {
            int line = body->instructions <= LONGEST_BODY ? inquiry_line_in(inquiry, op, nest) : 0;
            body->first_line =
                line && (!body->first_line || line < body->first_line) ? line : body->first_line;
            body->last_line = line > body->last_line ? line : body->last_line;
            body->is_packed |= op->is_packed;
            body->untold += (op->loads || op->stores) && op->base != RSP &&
                            !(op->is_absolute && op->index == NO_REGISTER);
            body->is_regular &= !op_divides(op) || op_takes_root(op);
        }
    }
}

/* It goes round a few bytes, as through a key, and one vector would hold them all. */
static bool is_pattern(const RuleContext *inquiry, const Stream *stream)
{
    return !stream->op->stores && stream->seen > 2 * VECTOR_BYTES &&
           stream->highest - stream->lowest < VECTOR_BYTES &&
           !(stream->origins & inquiry->synthetic->arrays);
}

static void read_streams(const RuleContext *inquiry, uint32_t nest, Body *body)
{
    const WalkTrace *trace = inquiry->trace;
    const MemoryTable *memory = &inquiry->analysis->cpu->memory;
    for (const Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++) {
        double stride = stream->strides[stream_depth(trace, stream)];
        if (stream->nest != nest || stream->executions == 0)
            continue;
        body->untold -= stream->op->base != RSP &&
                        !(stream->op->is_absolute && stream->op->index == NO_REGISTER);
        bool is_constant = inquiry->synthetic->regions.items[stream->region].contents &&
                           inquiry->synthetic->regions.items[stream->region].contents->is_constant;
        if (stride == 0 && stream->op->loads && !stream->op->stores && !is_constant &&
            stream->input >= 0) {
            body->reload = body->reload ? body->reload : stream;
            body->reloads += stream->executions / trace->nests.items[nest].iterations;
        }
        if (stride == 0 || is_pattern(inquiry, stream))
            continue;
        bool is_interleaved = stride > stream->op->size && (stride == 2 || stride == 4);
        unsigned width = is_interleaved ? (unsigned)stride : stream->op->size;
        body->is_regular &= stride == width && !(stream->origins & inquiry->synthetic->arrays);
        body->widest = width > body->widest ? width : body->widest;
        body->store = stream->op->stores ? stream : body->store;
        body->load = stream->op->loads ? stream : body->load;
        body->memory_cycles +=
            stream->executions * (stream->misses[0] * 2 * memory->l2.cycles_per_line +
                                  stream->misses[1] * memory->l3.cycles_per_line +
                                  stream->misses[2] * memory->dram.cycles_per_line);
    }
    for (size_t i = 0; i < trace->branches.count; i++)
        body->chooses |=
            trace->branches.items[i].nest == nest && trace->branches.items[i].tossed > 0;
}

/* The function does nothing but pass once over its arrays, so that they are large is only our
 * guess. */
static bool is_kernel(const WalkTrace *trace, uint32_t nest, const Body *body)
{
    const Stream *stream = body->store ? body->store : body->load;
    uint32_t depth = trace->nests.items[nest].depth;
    for (uint32_t i = 1; i <= depth; i++)
        if (stream->strides[i] == 0)
            return false;
    return trace->nests.count == depth + 1 &&
           trace->nests.items[0].function->cfg->loops.count <= depth;
}

static Gain gain_of(RuleContext *inquiry, uint32_t nest, const Body *body, double speedup)
{
    double friendly = inquiry_cycles(inquiry, nest, true),
           hostile = inquiry_cycles(inquiry, nest, false);
    Gain gain = inquiry_saving(
        inquiry, nest, friendly - friendly / speedup,
        hostile - fmax(hostile - friendly + friendly / speedup, body->memory_cycles));
    gain.counts_friendly = is_kernel(inquiry->trace, nest, body);
    return gain;
}

/* One that an outer loop repeats, or that stops at a threshold among wide elements. */
static bool is_brief_search(const Nest *nest, const Body *body)
{
    return nest->breaks || (body->widest > 1 && nest->depth == 1 &&
                            !(nest->data_exit && nest->data_exit->condition / 2 * 2 == IF_EQUAL));
}

static bool word_obstacle(unsigned obstacles, Finding *finding)
{
    static const struct {
        Obstacle obstacle;
        const char *reason, *fix;
    } texts[] = {
        {OBSTACLE_ERRNO, "the square root may have to set errno", "compile with -fno-math-errno"},
        {OBSTACLE_ALIASING, "the arrays may overlap",
         "declare the pointers `restrict` if they never do, or use -O3, which checks at run time"},
        {OBSTACLE_WRAPPING, "an index may wrap around", "make the index a size_t or an int"},
        {OBSTACLE_CONTROL_FLOW, "it may stop early",
         "test a block of fixed size at a time, with no exit inside it, or use memchr"},
        {OBSTACLE_REMAINDER, "at this level it adds no loop for the elements that are left over",
         "use -O3 or -fvect-cost-model=cheap, or go through the data in blocks of a fixed size"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (obstacles >> texts[i].obstacle & 1) {
            finding->rule =
                texts[i].obstacle == OBSTACLE_ALIASING ? RULE_ALIASING : RULE_NOT_VECTORIZED;
            finding->message = texts[i].reason;
            finding->fix = texts[i].fix;
            return true;
        }
    return false;
}

void check_vectors(RuleContext *inquiry, uint32_t nest)
{
    const Nest *own = &inquiry->trace->nests.items[nest];
    Body body = {.is_regular = true};
    if (own->has_children || own->kind != TRIPS_COMPUTED || own->trips < LEAST_TRIPS)
        return;
    read_streams(inquiry, nest, &body);
    if (body.widest == 0 || body.chooses)
        return;
    read_code(inquiry, nest, &body);
    if (body.is_packed || body.has_calls || body.instructions > LONGEST_BODY)
        return;
    unsigned obstacles =
        remarks_between(&inquiry->place.file->remarks, body.first_line, body.last_line);
    bool could_be_packed = body.is_regular && body.untold <= 0 &&
                           inquiry_chain(inquiry, nest)->cycles <= longest_chain &&
                           !(obstacles >> OBSTACLE_DEPENDENCE & 1);
    if (body.store || is_brief_search(own, &body))
        obstacles &= ~(1U << OBSTACLE_CONTROL_FLOW);
    unsigned lanes = VECTOR_BYTES / body.widest;
    double speedup = could_be_packed ? fmax(lane_yield * lanes, 1) : 1;
    Finding finding;
    if (body.reload && body.store) {
        finding = (Finding){
            RULE_ALIASING, inquiry_line_in(inquiry, body.store->op, nest),
            SAY(inquiry,
                "for all that the compiler knows, this store may change `%s`, so each round loads "
                "that again%s",
                inquiry->synthetic->inputs.items[body.reload->input].name,
                could_be_packed ? " and none is vectorized" : ""),
            "copy it to a local variable before the loop, or declare the pointers `restrict`",
            "the store never changes it"};
        speedup = fmax(speedup, body.instructions / fmax(body.instructions - body.reloads, 1));
    } else if (could_be_packed && word_obstacle(obstacles, (finding = (Finding){0}, &finding))) {
        finding.line = body.store ? inquiry_line_in(inquiry, body.store->op, nest)
                                  : inquiry_line_in(inquiry, body.load->op, nest);
        finding.message = SAY(
            inquiry, "%s does one element at a time, where %u would fit a vector; GCC says that %s",
            inquiry_loop(inquiry, nest), lanes, finding.message);
    } else {
        return;
    }
    inquiry_report(inquiry, finding, gain_of(inquiry, nest, &body, speedup));
}
