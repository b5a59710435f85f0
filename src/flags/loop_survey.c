#include "flags/loop_survey.h"

#include "base/hash.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Uses only the file's base name, so that builds in different folders agree. */
static uint64_t digest_line(SourceLine place)
{
    const char *name = file_name(place.file);
    return hash_bytes(hash_bytes(HASH_START, name, strlen(name)), &place.line, sizeof place.line);
}

static void add_line(Arena *arena, SurveyedLoop *loop, uint64_t digest)
{
    size_t at = loop->lines.count;
    while (at > 0 && loop->lines.items[at - 1] > digest)
        at--;
    if (at > 0 && loop->lines.items[at - 1] == digest)
        return;
    LIST_PUSH(arena, &loop->lines, digest);
    uint64_t *lines = loop->lines.items;
    memmove(lines + at + 1, lines + at, (loop->lines.count - 1 - at) * sizeof *lines);
    lines[at] = digest;
}

/* Few instructions are shorter than the step, so there is no need to decode them. */
static void add_block(LoopSurvey *survey, Binary *binary, SurveyedLoop *loop, const CfgBlock *block)
{
    enum { STEP = 3 };
    SourceLine last = {0};
    for (uint64_t offset = 0; offset < block->size; offset += STEP) {
        SourceLine place = binary_line(binary, block->address + offset);
        if (place.line > 0 && (place.line != last.line || place.file != last.file))
            add_line(&survey->arena, loop, digest_line(place));
        last = place;
    }
}

static void find_place(LoopSurvey *survey, Binary *binary, SurveyedLoop *loop)
{
    const CfgFunction *function = &survey->cfg.functions.items[loop->function];
    uint64_t address = function->blocks.items[function->loops.items[loop->loop].header].address;
    int first_line = INT_MAX;
    for (size_t i = 0; i < function->edges.count; i++) {
        const FlowEdge *edge = &function->edges.items[i];
        const CfgBlock *from = &function->blocks.items[edge->from];
        if (from->loop != loop->loop || function->blocks.items[edge->to].loop == loop->loop)
            continue;
        int line = binary_line(binary, from->address + from->size - 1).line;
        if (line > 0 && line < first_line) {
            first_line = line;
            address = from->address + from->size - 1;
        }
    }
    const char *name = binary_function(binary, address);
    loop->name = arena_string(&survey->arena, name ? name : function->name);
    loop->place = binary_line(binary, address);
    loop->place.file = arena_string(&survey->arena, loop->place.file);
}

static void add_function(LoopSurvey *survey, Binary *binary, uint32_t number)
{
    const CfgFunction *function = &survey->cfg.functions.items[number];
    const Frequencies *frequencies = &survey->frequencies[number];
    bool *is_outer = ARENA_NEW(&survey->arena, bool, function->loops.count);
    size_t *places = ARENA_NEW(&survey->arena, size_t, function->loops.count);
    for (size_t i = 0; i < function->loops.count; i++)
        if (function->loops.items[i].parent != CFG_NONE)
            is_outer[function->loops.items[i].parent] = true;
    for (uint32_t i = 0; i < function->loops.count; i++) {
        if (is_outer[i])
            continue;
        SurveyedLoop loop = {number, i, frequencies->blocks[function->loops.items[i].header],
                             frequencies->trips[i]};
        find_place(survey, binary, &loop);
        places[i] = survey->loops.count;
        LIST_PUSH(&survey->arena, &survey->loops, loop);
    }
    for (size_t i = 0; i < function->blocks.count; i++) {
        const CfgBlock *block = &function->blocks.items[i];
        double instructions = frequencies->blocks[i] * block->features[FEATURE_INSTRUCTIONS];
        survey->blocks++;
        survey->instructions += instructions;
        if (block->loop == CFG_NONE || is_outer[block->loop])
            continue;
        survey->loops.items[places[block->loop]].instructions += instructions;
        add_block(survey, binary, &survey->loops.items[places[block->loop]], block);
    }
}

static int by_falling_instructions(const void *left, const void *right)
{
    const SurveyedLoop *a = left, *b = right;
    if (a->instructions != b->instructions)
        return a->instructions < b->instructions ? 1 : -1;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    return (a->loop > b->loop) - (a->loop < b->loop);
}

bool loop_survey_take(const char *path, const Cpu *cpu, LoopSurvey *survey, Error *error)
{
    *survey = (LoopSurvey){.simulator = simulator_create(cpu)};
    Arena *arena = &survey->arena;
    Bytes file;
    if (!file_read(arena, path, LARGEST_EXECUTABLE, &file, error) ||
        !image_load(arena, path, file, &survey->image, error) ||
        !cfg_from_image(arena, path, &survey->image, &survey->cfg, error))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(error, path, "open");
    survey->digest = image_digest(&survey->image);
    survey->frequencies = block_frequency_estimate(arena, &survey->image, &survey->cfg);
    survey->entries = ARENA_NEW(arena, IntegerEmulator *, survey->cfg.functions.count);
    Binary *binary = binary_open(descriptor);
    for (uint32_t i = 0; i < survey->cfg.functions.count; i++)
        add_function(survey, binary, i);
    binary_close(binary);
    close(descriptor);
    if (survey->loops.count > 0)
        qsort(survey->loops.items, survey->loops.count, sizeof(SurveyedLoop),
              by_falling_instructions);
    return true;
}

void loop_survey_free(LoopSurvey *survey)
{
    simulator_destroy(survey->simulator);
    arena_free(&survey->arena);
}

const LoopCost *loop_survey_cost(LoopSurvey *survey, SurveyedLoop *loop)
{
    if (loop->is_costed)
        return &loop->cost;
    const CfgFunction *function = &survey->cfg.functions.items[loop->function];
    IntegerEmulator **entries = &survey->entries[loop->function];
    if (!*entries)
        *entries = loop_entry_states(&survey->arena, &survey->image, function);
    Arena scratch = {0};
    LoopPath path = loop_path_find(&scratch, &survey->image, function, loop->loop);
    if (path.instructions.count > 0)
        loop->cost =
            loop_cost(&scratch, survey->simulator, &survey->image, &path, (*entries)[loop->loop]);
    arena_free(&scratch);
    loop->is_costed = true;
    return &loop->cost;
}
