/* Sketches as bytes, in this machine's own layout. Whoever stores them keeps a checksum. */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "features/line_graph.h"

/* Appends `sketch`, which may be NULL. */
void sketch_put(Buffer *out, const Sketch *sketch);
/* Takes the next from `rest`, which must be aligned for a float. The sketch, or NULL, lives in
 * `arena` and points into those bytes. False if they end too soon. */
bool sketch_take(Arena *arena, Bytes *rest, Sketch **sketch);
