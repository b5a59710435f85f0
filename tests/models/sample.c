#include "models/sample.h"

#include "source/source.h"
#include "support/support.h"

#define SAMPLE PROJECT_ROOT "/tests/models/data/sample"

enum { PROGRAM_BYTES = 50000 };

const Model *shipped_model(void)
{
    Error error;
    const Model *model = model_open(test_arena(), NULL, &error);
    assert_ok(model, &error);
    return model;
}

static const char *assemble(const char *level, const char *options, const char *output)
{
    need_x86_64();
    Run run = run_shell("gcc '" SAMPLE ".%s.s' %s -o %s", level, options, output);
    REQUIRE(run.status == 0, "%s", run.err);
    return scratch_path(output);
}

static void add_line_graphs(SampleFunctions *functions, const Source *source, const char *path)
{
    Arena *arena = test_arena();
    Error error;
    Object object;
    assert_ok(object_open(arena, path, &object, &error), &error);
    CompiledCode compiled = {code_open(arena, &object)};
    const char *file =
        object_locate(&object, object_function(&object, "main")->address).items->file;
    LIST_PUSH(arena, &compiled.files, (CompiledFile){file, file, read_text(SAMPLE ".c")});
    LineGraphBuilder *builder = line_graph_builder_open(
        arena, &compiled, (LineGraphNeeds){&shipped_model()->facts, true, true}, PROGRAM_BYTES);
    for (size_t i = 0; i < functions->count; i++) {
        FunctionGraphs *graphs = &functions->items[i].graphs;
        graphs->line_graph =
            line_graph_build(arena, builder, source_function(source, i), graphs->graph);
        REQUIRE(graphs->line_graph, "%s has no line graph", functions->items[i].name);
    }
    object_close(&object);
}

SampleFunctions sample_functions(Basis basis)
{
    Arena *arena = test_arena();
    const char *object = basis == BASIS_COMPILED ? assemble("O2", "-c", "sample.o") : NULL;
    Error error;
    Source *source = source_open(SAMPLE ".c", &(SourceOptions){0}, &error);
    assert_ok(source, &error);
    SampleFunctions functions = {0};
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        const Graph *graph = graph_build(arena, source, i, &error);
        assert_ok(graph, &error);
        LIST_PUSH(arena, &functions,
                  (SampleFunction){arena_string(arena, function->name), {graph, function->line}});
    }
    if (object)
        add_line_graphs(&functions, source, object);
    source_close(source);
    return functions;
}

/* The system's start-up code and the linker's choice of addresses are kept out of it. */
const char *sample_program(const char *level)
{
    return assemble(level,
                    "-nostdlib -static -Wl,-e,main,--unresolved-symbols=ignore-all "
                    "-Wl,-Ttext=0x401000,-Tbss=0x500000",
                    level);
}

BuildFeatures sample_build_features(const Cpu *cpu)
{
    Error error;
    LoopSurvey baseline, candidate;
    assert_ok(loop_survey_take(sample_program("O2"), cpu, &baseline, &error), &error);
    assert_ok(loop_survey_take(sample_program("O3"), cpu, &candidate, &error), &error);
    BuildFeatures features =
        build_features_compare(test_arena(), &baseline, &candidate, "-O3 -funroll-loops");
    loop_survey_free(&baseline);
    loop_survey_free(&candidate);
    return features;
}
