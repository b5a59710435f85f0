/* Visiting the corpus's builds, and each compiled file in what they linked. */
#pragma once

#include "code/compiled_unit.h"
#include "corpus/job.h"

/* One program at one level. */
typedef struct {
    Arena *arena; /* for what is to outlast the visit */
    CorpusJob *job;
    Level level;
    size_t program; /* its place among the recipes */
} CorpusBuild;

typedef LIST(const Recipe *) RecipeRefs;
typedef bool CorpusBuildVisitor(void *context, const CorpusBuild *build, Error *error);

/* Programs are visited on several threads. Nothing is built until corpus_build_open. */
bool corpus_builds_visit(Arena *arena, const Folders *folders, const RecipeRefs *recipes,
                         int threads, CorpusBuildVisitor *visit, void *context, Error *error);

/* Builds it if need be, and reads its fact labels into `arena`. Labels from release 0.1.0 have
 * none, so then `facts` only lists every ELF file of the build. */
bool corpus_build_open(Arena *arena, const CorpusBuild *build, FactLabels *facts, Error *error);

typedef struct {
    Arena *scratch; /* that `compiled` lives in, until the visit ends */
    CompiledCode compiled;
} BuiltUnit;

/* A file that is in several of the facts' linked files is visited once. */
bool corpus_build_visit_units(const CorpusBuild *build, const FactLabels *facts,
                              void (*visit)(void *context, const BuiltUnit *unit), void *context,
                              Error *error);
