/* A pretrained model's embeddings, as the start of ours. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Fills table[rows,width] from FOLDER/model.safetensors. Wider embeddings are cut down to their
 * principal components; narrower ones leave the last columns as they are. */
bool embeddings_load(const char *folder, float *table, size_t rows, size_t width, Error *error);
