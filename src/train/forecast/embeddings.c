#include "train/forecast/embeddings.h"

#include "base/files/file.h"
#include "base/random.h"
#include "nn/kernels.h"
#include "nn/safetensors.h"

#include <math.h>
#include <string.h>

/* As BERT's kin, GPT-2 and Llama's kin name them. */
#define TENSOR_NAMES "*word_embeddings.weight *wte.weight *embed_tokens.weight"

enum { ITERATIONS = 30 };
/* Of a value, about as in RoBERTa's own table. */
static const double deviation = 0.13;

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void centre(Arena *arena, const Matrix *matrix)
{
    float *mean = ARENA_NEW(arena, float, matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++)
        add_scaled(mean, matrix->values + row * matrix->columns, 1 / (float)matrix->rows,
                   matrix->columns);
    for (size_t row = 0; row < matrix->rows; row++)
        add_scaled(matrix->values + row * matrix->columns, mean, -1, matrix->columns);
}

static void make_orthonormal(float *axes, size_t count, size_t size)
{
    for (float *axis = axes; axis < axes + count * size; axis += size) {
        for (const float *other = axes; other < axis; other += size)
            add_scaled(axis, other, (float)-dot(axis, other, size), size);
        double length = sqrt(dot(axis, axis, size));
        for (size_t i = 0; length > 0 && i < size; i++)
            axis[i] = (float)(axis[i] / length);
    }
}

/* The axes are found by repeated products with the covariance. */
static Matrix principal_components(Arena *arena, const Matrix *matrix, size_t width)
{
    size_t size = matrix->columns;
    float *covariance = ARENA_NEW(arena, float, (size * size));
    float *axes = ARENA_NEW(arena, float, (width * size)),
          *next = ARENA_NEW(arena, float, (width * size));
    centre(arena, matrix);
    linear_backward(NULL, covariance, matrix->values, matrix->values, NULL, matrix->rows, size,
                    size, false);
    Random random = {1};
    for (size_t i = 0; i < width * size; i++)
        axes[i] = (float)(random_unit(&random) - 0.5);
    for (int i = 0; i < ITERATIONS; i++) {
        linear_forward(next, axes, covariance, width, size, size);
        make_orthonormal(next, width, size);
        memcpy(axes, next, width * size * sizeof *axes);
    }
    for (size_t i = 0; i < width * size; i++)
        next[i] = axes[i % width * size + i / width];
    Matrix narrow = {ARENA_NEW(arena, float, (matrix->rows * width)), matrix->rows, width};
    linear_forward(narrow.values, matrix->values, next, matrix->rows, size, width);
    return narrow;
}

static void fill_table(Arena *arena, Matrix matrix, float *table, size_t width)
{
    if (matrix.columns > width)
        matrix = principal_components(arena, &matrix, width);
    size_t count = matrix.rows * matrix.columns;
    double own = sqrt(dot(matrix.values, matrix.values, count) / (double)count);
    for (size_t i = 0; own > 0 && i < count; i++)
        table[i / matrix.columns * width + i % matrix.columns] =
            (float)(matrix.values[i] * deviation / own);
}

bool embeddings_load(const char *folder, float *table, size_t rows, size_t width, Error *error)
{
    Arena arena = {0};
    Matrix matrix;
    const char *path = arena_format(&arena, "%s/model.safetensors", folder);
    bool ok = safetensors_read(&arena, path, TENSOR_NAMES, &matrix, error) &&
              (matrix.rows >= rows ||
               error_at(error, path, 0, "has %zu embeddings, but vocab.json has %zu sub-tokens",
                        matrix.rows, rows));
    if (!ok && !file_exists(path))
        error_hint(error, "a pytorch_model.bin must first be converted to that format");
    if (ok)
        fill_table(&arena, (Matrix){matrix.values, rows, matrix.columns}, table, width);
    arena_free(&arena);
    return ok;
}
