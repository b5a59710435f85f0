/* An object file that a compiler has just made with -g: its code, graph, types and lines. */
#pragma once

#include "binary/cfg.h"
#include "binary/debug.h"
#include "binary/types.h"

/* One thread uses it at a time. */
typedef struct {
    Image image;
    Cfg cfg; /* it may have no functions */
    const Types *types;
    Elf *elf;
    DebugInfo *debug; /* or NULL */
} Object;

/* It lives in `arena`, and needs object_close whatever this returns. */
bool object_open(Arena *arena, const char *path, Object *object, Error *error);
/* The same for a linked file, whose types are left for linked_unit_open to read. */
bool object_open_linked(Arena *arena, const char *path, Object *object, Error *error);
void object_close(Object *object);

/* NULL if no function has just that symbol. */
const CfgFunction *object_function(const Object *object, const char *name);
/* As binary_locate, for an address in the image. */
CodePlaces object_locate(const Object *object, uint64_t address);
