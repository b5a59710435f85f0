#include "report/graphs/cfg_view.h"

#include "base/text.h"
#include "records/json.h"
#include "report/graphs/dot.h"

#include <inttypes.h>
#include <string.h>

enum { CFG_SCHEMA = 1 };

/* NULL for a call through a pointer. */
static const char *callee_name(const Cfg *cfg, const CallEdge *call)
{
    return call->function == CFG_NONE ? call->name : cfg->functions.items[call->function].name;
}

static void put_dot(Buffer *out, const Cfg *cfg, const CfgFunction *function)
{
    static const char *const styles[] = {
        [FLOW_NEXT] = "color=black", [FLOW_JUMP] = "color=blue", [FLOW_TABLE] = "color=darkorange"};
    size_t id = (size_t)(function - cfg->functions.items);
    buffer_format(out, "  subgraph cluster_%zu {\n    label=", id);
    dot_put_string(out, function->name);
    buffer_put(out, ";\n");
    for (size_t i = 0; i < function->blocks.count; i++) {
        const CfgBlock *block = &function->blocks.items[i];
        buffer_format(out, "    f%zub%zu [label=\"%" PRIx64 "\\n%u instructions", id, i,
                      block->address, block->features[FEATURE_INSTRUCTIONS]);
        if (block->loop != CFG_NONE)
            buffer_format(out, "\\nloop depth %u\", penwidth=\"2",
                          block->features[FEATURE_LOOP_DEPTH]);
        buffer_format(out, "\"%s];\n", block->is_cold ? ", style=dashed" : "");
    }
    for (size_t i = 0; i < function->edges.count; i++) {
        FlowEdge edge = function->edges.items[i];
        buffer_format(out, "    f%zub%u -> f%zub%u [%s];\n", id, edge.from, id, edge.to,
                      styles[edge.kind]);
    }
    for (size_t i = 0; i < function->calls.count; i++) {
        const CallEdge *call = &function->calls.items[i];
        const char *name = callee_name(cfg, call);
        buffer_format(out, "    f%zuc%zu [shape=ellipse, label=", id, i);
        dot_put_string(out, name ? name : "(pointer)");
        buffer_format(out, "];\n    f%zub%u -> f%zuc%zu [style=%s];\n", id, call->block, id, i,
                      call->is_tail ? "bold" : "dotted");
    }
    buffer_put(out, "  }\n");
}

static void put_text(Buffer *out, const Cfg *cfg, const CfgFunction *function)
{
    text_put_printable(out, function->name);
    buffer_format(out, ": %zu block(s), %zu loop(s)%s\n", function->blocks.count,
                  function->loops.count, function->returns ? "" : ", never returns");
    size_t edge = 0, call = 0;
    for (size_t i = 0; i < function->blocks.count; i++) {
        const CfgBlock *block = &function->blocks.items[i];
        buffer_format(out, "  b%zu at %" PRIx64 ", %u instruction(s)%s", i, block->address,
                      block->features[FEATURE_INSTRUCTIONS], block->is_cold ? ", cold" : "");
        if (block->loop != CFG_NONE)
            buffer_format(out, ", in loop b%u at depth %u",
                          function->loops.items[block->loop].header,
                          block->features[FEATURE_LOOP_DEPTH]);
        if (call < function->calls.count && function->calls.items[call].block == i) {
            const char *name = callee_name(cfg, &function->calls.items[call]);
            buffer_put(out, function->calls.items[call++].is_tail ? "; tail call " : "; call ");
            text_put_printable(out, name ? name : "(pointer)");
        }
        for (; edge < function->edges.count && function->edges.items[edge].from == i; edge++)
            buffer_format(out, "; %s b%u", flow_name(function->edges.items[edge].kind),
                          function->edges.items[edge].to);
        buffer_put_char(out, '\n');
    }
}

static void put_number(Buffer *out, const char *key, uint32_t number)
{
    if (number == CFG_NONE)
        buffer_format(out, ", \"%s\": null", key);
    else
        buffer_format(out, ", \"%s\": %u", key, number);
}

static void put_string(Buffer *out, const char *text)
{
    json_t *value = json_text(text);
    Arena arena = {0};
    buffer_put(out, json_string_in(&arena, value));
    arena_free(&arena);
    json_decref(value);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

/* A large program has a million blocks, so no tree of them is built. */
static void put_json(Buffer *out, const Cfg *cfg, const CfgFunction *function)
{
    buffer_put(out, "{\"name\": ");
    put_string(out, function->name);
    buffer_format(out, ", \"address\": %" PRIu64 ", \"returns\": %s,\n \"blocks\": [",
                  function->address, truth(function->returns));
    for (size_t i = 0; i < function->blocks.count; i++) {
        const CfgBlock *block = &function->blocks.items[i];
        buffer_format(out, "%s\n  {\"address\": %" PRIu64 ", \"size\": %u, \"cold\": %s",
                      i ? "," : "", block->address, block->size, truth(block->is_cold));
        put_number(out, "dominator", block->dominator);
        put_number(out, "loop", block->loop);
        for (int feature = 0; feature < FEATURE_COUNT; feature++)
            buffer_format(out, "%s%u", feature ? ", " : ", \"features\": [",
                          block->features[feature]);
        buffer_put(out, "]}");
    }
    buffer_put(out, "],\n \"edges\": [");
    for (size_t i = 0; i < function->edges.count; i++) {
        FlowEdge edge = function->edges.items[i];
        buffer_format(out, "%s\n  {\"from\": %u, \"to\": %u, \"kind\": \"%s\"}", i ? "," : "",
                      edge.from, edge.to, flow_name(edge.kind));
    }
    buffer_put(out, "],\n \"calls\": [");
    for (size_t i = 0; i < function->calls.count; i++) {
        const CallEdge *call = &function->calls.items[i];
        buffer_format(out, "%s\n  {\"block\": %u, \"tail\": %s, \"name\": ", i ? "," : "",
                      call->block, truth(call->is_tail));
        put_string(out, callee_name(cfg, call));
        if (call->function == CFG_NONE)
            buffer_put(out, ", \"address\": null}");
        else
            buffer_format(out, ", \"address\": %" PRIu64 "}",
                          cfg->functions.items[call->function].address);
    }
    buffer_put(out, "],\n \"loops\": [");
    for (size_t i = 0; i < function->loops.count; i++) {
        CfgLoop loop = function->loops.items[i];
        buffer_format(out, "%s\n  {\"header\": %u, \"depth\": %u", i ? "," : "", loop.header,
                      loop.depth);
        put_number(out, "parent", loop.parent);
        buffer_put_char(out, '}');
    }
    buffer_put(out, "]}");
}

static void open_json(Buffer *out, const char *file)
{
    buffer_format(out, "{\"schema\": %d, \"file\": ", CFG_SCHEMA);
    put_string(out, file);
    for (BlockFeature feature = 0; feature < FEATURE_COUNT; feature++)
        buffer_format(out, "%s\"%s\"", feature ? ", " : ",\n\"features\": [", feature_key(feature));
    buffer_put(out, "],\n\"functions\": [\n");
}

void cfg_view(Buffer *out, const char *format, const char *file, const Cfg *cfg, const char *name)
{
    bool is_json = strcmp(format, "json") == 0, is_dot = strcmp(format, "dot") == 0;
    if (is_json)
        open_json(out, file);
    else if (is_dot)
        buffer_put(out, "digraph {\n  node [shape=box];\n");
    size_t shown = 0;
    for (size_t i = 0; i < cfg->functions.count; i++) {
        if (name && strcmp(cfg->functions.items[i].name, name) != 0)
            continue;
        if (shown++ > 0)
            buffer_put(out, is_json ? ",\n" : "\n");
        (is_json ? put_json : is_dot ? put_dot : put_text)(out, cfg, &cfg->functions.items[i]);
    }
    buffer_put(out, is_json ? "]}\n" : is_dot ? "}\n" : "");
}
