/* Every set of kernels that this CPU can run, against the plain one, at awkward sizes. It needs
 * only the C library, so that scripts/check-neon can build it for Arm. Each set's line ends with a
 * digest of all that it computed, which the vector sets must share. */
#include "base/random.h"
#include "nn/isa.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t counts[] = {1, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32};
static const size_t widths[] = {32, 64, 96};
enum {
    COUNTS = sizeof counts / sizeof *counts,
    WIDTHS = sizeof widths / sizeof *widths,
    MOST_ROWS = 32,
    WIDEST = 96,
    SIZE = MOST_ROWS * WIDEST,
};

typedef struct {
    const Isa *isa;
    Random random;
    uint64_t digest;
    int failures;
} AdvisorSample;

static void draw(AdvisorSample *trial, float *values, size_t count, double bound)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((2 * random_unit(&trial->random) - 1) * bound);
}

/* Over whole buffers, so that a write outside the result shows too. */
static void compare(AdvisorSample *trial, const char *kernel, const float found[SIZE],
                    const float expected[SIZE], size_t rows, size_t columns)
{
    for (size_t i = 0; i < SIZE; i++) {
        uint32_t bits;
        memcpy(&bits, &found[i], sizeof bits);
        trial->digest = trial->digest * 1000003 + bits;
        if (!(fabsf(found[i] - expected[i]) <= 2e-5F * (1 + fabsf(expected[i])))) {
            printf("%s: %s of %zu by %zu gives %g at %zu, not %g\n", trial->isa->name, kernel, rows,
                   columns, found[i], i, expected[i]);
            trial->failures++;
            return;
        }
    }
}

/* The bits of `form` are whether `a` is transposed, and whether the product accumulates. */
static void check_multiply(AdvisorSample *trial, size_t rows, size_t columns, size_t form)
{
    static float a[SIZE], b[SIZE], found[SIZE], expected[SIZE];
    size_t depth = counts[random_below(&trial->random, COUNTS)];
    draw(trial, a, rows * depth, 1);
    draw(trial, b, depth * (PANEL + 1), 1);
    draw(trial, found, rows * (columns + 2), 1);
    memcpy(expected, found, sizeof found);
    PanelProduct product = {found,       a,         b,     rows, columns, depth,
                            columns + 2, PANEL + 1, depth, 1,    form & 2};
    if (form & 1) {
        product.a_stride = 1;
        product.a_step = rows;
    }
    trial->isa->multiply(&product);
    product.c = expected;
    isa_plain.multiply(&product);
    compare(trial, "multiply", found, expected, rows, columns);
    memset(found, 0, sizeof found);
}

typedef struct {
    int8_t bytes[WIDEST * WIDEST];
    float scales[WIDEST], bias[WIDEST];
    int32_t sums[WIDEST];
} MatrixRoom;

/* The first two columns are at the ends of the range, where a sum could overflow. */
static ByteMatrix draw_matrix(AdvisorSample *trial, MatrixRoom *room, size_t width)
{
    draw(trial, room->scales, width, 0.002);
    draw(trial, room->bias, width, 1);
    memset(room->sums, 0, sizeof room->sums);
    for (size_t row = 0; row < width; row++)
        for (size_t i = 0; i < width; i++) {
            size_t above = i < 2 ? i * 2 * LARGEST_BYTE : random_below(&trial->random, 255);
            int byte = (int)above - LARGEST_BYTE;
            room->bytes[byte_matrix_at(width, row, i)] = (int8_t)byte;
            room->sums[i] += byte;
        }
    return (ByteMatrix){room->bytes, room->scales, room->sums};
}

typedef struct {
    float values[SIZE], scales[2][MOST_ROWS];
    int8_t bytes[2][SIZE];
    ByteRows ours, plain;
} Rows;

/* The second row is zeros, and the next two are at the ends of the range throughout. */
static void draw_rows(AdvisorSample *trial, Rows *rows, size_t count, size_t width)
{
    draw(trial, rows->values, SIZE, 3);
    for (size_t i = 0; i < width; i++) {
        rows->values[width + i] = 0;
        rows->values[2 * width + i] = 2;
        rows->values[3 * width + i] = -2;
    }
    rows->ours = (ByteRows){rows->bytes[0], rows->scales[0]};
    rows->plain = (ByteRows){rows->bytes[1], rows->scales[1]};
    trial->isa->quantize(rows->ours, rows->values, count, width);
    isa_plain.quantize(rows->plain, rows->values, count, width);
}

static void check_send(AdvisorSample *trial, size_t count, size_t width)
{
    static MatrixRoom room;
    static Rows state;
    static float found[SIZE], expected[SIZE];
    ByteMatrix matrix = draw_matrix(trial, &room, width);
    draw_rows(trial, &state, count, width);
    draw(trial, found, SIZE, 1);
    memcpy(expected, found, sizeof found);
    Link links[MOST_ROWS];
    for (size_t i = 0; i < count; i++)
        links[i] = (Link){count - 1 - i, random_below(&trial->random, count)};
    trial->isa->send(found, state.ours, &matrix, links, count, width);
    isa_plain.send(expected, state.plain, &matrix, links, count, width);
    compare(trial, "send", found, expected, count, width);
}

static void check_update(AdvisorSample *trial, size_t count, size_t width)
{
    static MatrixRoom rooms[2][GATE_COUNT];
    static Rows in, state;
    static float expected[SIZE];
    ByteGru gru;
    for (size_t gate = 0; gate < GATE_COUNT; gate++) {
        gru.input[gate] = draw_matrix(trial, &rooms[0][gate], width);
        gru.hidden[gate] = draw_matrix(trial, &rooms[1][gate], width);
        gru.input_bias[gate] = rooms[0][gate].bias;
        gru.hidden_bias[gate] = rooms[1][gate].bias;
    }
    draw_rows(trial, &in, count, width);
    draw_rows(trial, &state, count, width);
    memcpy(expected, state.values, sizeof expected);
    trial->isa->update(state.values, in.ours, state.ours, &gru, count, width);
    isa_plain.update(expected, in.plain, state.plain, &gru, count, width);
    compare(trial, "update", state.values, expected, count, width);
}

static void check_kernels(AdvisorSample *trial)
{
    for (size_t i = 0; i < COUNTS; i++) {
        for (size_t j = 0; j < 4 * COUNTS; j++)
            check_multiply(trial, counts[i], counts[j / 4], j % 4);
        for (size_t j = 0; j < WIDTHS; j++) {
            check_send(trial, counts[i], widths[j]);
            check_update(trial, counts[i], widths[j]);
        }
    }
}

int main(void)
{
    int failures = 0;
    uint64_t digest = 0;
    for (const Isa *const *isa = isa_table; *isa != &isa_plain; isa++) {
        if (!(*isa)->is_usable()) {
            printf("%s: skipped, since this CPU lacks it\n", (*isa)->name);
            continue;
        }
        AdvisorSample trial = {*isa, {1}};
        check_kernels(&trial);
        printf("%s: %d failures, digest %016" PRIx64 "\n", (*isa)->name, trial.failures,
               trial.digest);
        failures += trial.failures + (digest != 0 && digest != trial.digest);
        digest = trial.digest;
    }
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
