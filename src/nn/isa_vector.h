/* The kernels for any vector unit. Each works on a tile of some rows by two vectors, whose sums
 * stay in registers. A tile that hangs over the end repeats the last row, and drops those results.
 *
 * The file that includes this first defines:
 *   TARGET              the attribute that lets a function use its instructions
 *   Floats, Ints, LANES its vectors, and how many numbers one holds
 *   FLOAT_ROWS          the height of a tile of floats; even
 *   BYTE_ROWS           that of a tile of bytes
 *   BYTE_OFFSET         what store_bytes adds to each byte
 *   splat, splat_int, fused (a b + c), larger, smaller, magnitude, largest_lane, to_floats
 *   store_bytes         rounds each lane to the nearest, or even, whole number
 *   add_dots            adds to each lane the dot product of its four bytes in two vectors */
#include <string.h>

#define INLINE TARGET static inline __attribute__((always_inline))

enum { TILE_VECTORS = 2, TILE_COLUMNS = TILE_VECTORS * LANES };

INLINE size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE Floats load(const float *from)
{
    Floats vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE Ints load_ints(const void *from)
{
    Ints vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

INLINE void store(float *to, Floats vector)
{
    memcpy(to, &vector, sizeof vector);
}

/* ---- Floats ---- */

/* c[height,vectors*LANES] = or += the sums for the rows from `first` on. `height` and `vectors` are
 * constants. Rows of `c` are `stride` apart. */
INLINE void multiply_tile(float *c, size_t stride, bool accumulate, const PanelProduct *p,
                          size_t first, size_t column, size_t height, size_t vectors)
{
    Floats sums[FLOAT_ROWS][TILE_VECTORS];
    const float *rows[FLOAT_ROWS], *b = p->b + column;
#pragma GCC unroll 8
    for (size_t r = 0; r < height; r++) {
        rows[r] = p->a + least(first + r, p->rows - 1) * p->a_stride;
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = accumulate ? load(c + r * stride + v * LANES) : splat(0);
    }
    size_t at = 0, left = p->depth;
    do {
#pragma GCC unroll 8
        for (size_t r = 0; r < height; r++)
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = fused(splat(rows[r][at]), load(b + v * LANES), sums[r][v]);
        at += p->a_step;
        b += p->b_stride;
    } while (--left > 0);
#pragma GCC unroll 8
    for (size_t r = 0; r < height; r++)
        for (size_t v = 0; v < vectors; v++)
            store(c + r * stride + v * LANES, sums[r][v]);
}

INLINE void copy_tile(float *to, size_t to_stride, const float *from, size_t from_stride,
                      size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r++)
        if (columns == TILE_COLUMNS)
            memcpy(to + r * to_stride, from + r * from_stride, TILE_COLUMNS * sizeof *to);
        else
            for (size_t i = 0; i < columns; i++)
                to[r * to_stride + i] = from[r * from_stride + i];
}

/* A tile that hangs over an edge goes by way of a copy. */
TARGET static void multiply_edge(const PanelProduct *p, size_t first, size_t column)
{
    size_t rows = least(FLOAT_ROWS, p->rows - first);
    size_t columns = least(TILE_COLUMNS, p->columns - column);
    float *c = p->c + first * p->c_stride + column, copy[FLOAT_ROWS * TILE_COLUMNS];
    for (size_t i = 0; p->accumulate && i < FLOAT_ROWS * TILE_COLUMNS; i += LANES)
        store(copy + i, splat(0));
    if (p->accumulate)
        copy_tile(copy, TILE_COLUMNS, c, p->c_stride, rows, columns);
    if (columns <= LANES)
        multiply_tile(copy, TILE_COLUMNS, p->accumulate, p, first, column, FLOAT_ROWS, 1);
    else if (rows <= FLOAT_ROWS / 2)
        multiply_tile(copy, TILE_COLUMNS, p->accumulate, p, first, column, FLOAT_ROWS / 2,
                      TILE_VECTORS);
    else
        multiply_tile(copy, TILE_COLUMNS, p->accumulate, p, first, column, FLOAT_ROWS,
                      TILE_VECTORS);
    copy_tile(c, p->c_stride, copy, TILE_COLUMNS, rows, columns);
}

TARGET static void multiply(const PanelProduct *product)
{
    const PanelProduct p = *product; /* which no store can then change */
    for (size_t column = 0; column < p.columns; column += TILE_COLUMNS)
        for (size_t first = 0; first < p.rows; first += FLOAT_ROWS)
            if (first + FLOAT_ROWS <= p.rows && column + TILE_COLUMNS <= p.columns)
                multiply_tile(p.c + first * p.c_stride + column, p.c_stride, p.accumulate, &p,
                              first, column, FLOAT_ROWS, TILE_VECTORS);
            else
                multiply_edge(product, first, column);
}

/* ---- Bytes ---- */

/* Two passes, so that the rows' long chains of dependent steps overlap. */
TARGET static void quantize(ByteRows out, const float *in, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++) {
        Floats peak = splat(LEAST_PEAK);
        for (size_t i = 0; i < width; i += LANES)
            peak = larger(magnitude(load(in + row * width + i)), peak);
        out.scales[row] = largest_lane(peak);
    }
    for (size_t row = 0; row < rows; row++) {
        Floats factor = splat(LARGEST_BYTE / out.scales[row]);
        out.scales[row] *= 1.0F / LARGEST_BYTE;
        for (size_t i = 0; i < width; i += LANES)
            store_bytes(out.bytes + row * width + i, load(in + row * width + i) * factor);
    }
}

typedef struct {
    Ints sums[BYTE_ROWS][TILE_VECTORS];
} ByteTile;

/* tile = rows * the matrix's columns from `column` on, unscaled. */
INLINE void project(ByteTile *tile, const int8_t *const rows[BYTE_ROWS], const ByteMatrix *matrix,
                    size_t column, size_t width)
{
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        Ints start = load_ints(matrix->sums + column + v * LANES) * -BYTE_OFFSET;
#pragma GCC unroll 8
        for (size_t r = 0; r < BYTE_ROWS; r++)
            tile->sums[r][v] = start;
    }
    const int8_t *weights = matrix->bytes + byte_matrix_at(width, 0, column);
    size_t k = 0;
    do {
#pragma GCC unroll 8
        for (size_t r = 0; r < BYTE_ROWS; r++) {
            int32_t group;
            memcpy(&group, rows[r] + k, sizeof group);
            for (size_t v = 0; v < TILE_VECTORS; v++)
                tile->sums[r][v] = add_dots(tile->sums[r][v], splat_int(group),
                                            load_ints(weights + k * PANEL + v * sizeof(Ints)));
        }
        k += BYTE_GROUP;
    } while (k < width);
}

/* base + the sums, at their true scale. */
INLINE Floats add_sums(Floats base, Ints sums, float row_scale, const float *column_scales)
{
    return fused(to_floats(sums), splat(row_scale) * load(column_scales), base);
}

TARGET static void send(float *received, ByteRows state, const ByteMatrix *matrix,
                        const Link *links, size_t count, size_t width)
{
    const ByteMatrix own = *matrix;
    for (size_t first = 0; first < count; first += BYTE_ROWS) {
        const int8_t *rows[BYTE_ROWS];
#pragma GCC unroll 8
        for (size_t r = 0; r < BYTE_ROWS; r++)
            rows[r] = state.bytes + links[least(first + r, count - 1)].from * width;
        for (size_t column = 0; column < width; column += TILE_COLUMNS) {
            ByteTile tile;
            project(&tile, rows, &own, column, width);
#pragma GCC unroll 8
            for (size_t r = 0; r < BYTE_ROWS; r++) {
                if (first + r >= count)
                    break;
                Link link = links[first + r];
                float *to = received + link.to * width + column, scale = state.scales[link.from];
                for (size_t v = 0; v < TILE_VECTORS; v++)
                    store(to + v * LANES, add_sums(load(to + v * LANES), tile.sums[r][v], scale,
                                                   own.scales + column + v * LANES));
            }
        }
    }
}

typedef struct {
    Floats of[BYTE_ROWS][TILE_VECTORS];
} GateTile;

/* out = bias + the first `height` rows * the matrix's columns from `column` on. */
TARGET static void project_gate(GateTile *restrict out, ByteRows from, size_t height,
                                const ByteMatrix *matrix, const float *bias, size_t column,
                                size_t width)
{
    const int8_t *rows[BYTE_ROWS];
#pragma GCC unroll 8
    for (size_t r = 0; r < BYTE_ROWS; r++)
        rows[r] = from.bytes + least(r, height - 1) * width;
    ByteTile tile;
    project(&tile, rows, matrix, column, width);
#pragma GCC unroll 8
    for (size_t r = 0; r < BYTE_ROWS; r++) {
        for (size_t v = 0; v < TILE_VECTORS; v++)
            out->of[r][v] =
                add_sums(load(bias + column + v * LANES), tile.sums[r][v],
                         from.scales[least(r, height - 1)], matrix->scales + column + v * LANES);
    }
}

INLINE Floats quick_tanh(Floats x)
{
    x = smaller(larger(x, splat(-TANH_REACH)), splat(TANH_REACH));
    Floats s = x * x;
    Floats p = fused(fused(s + tanh_p[0], s, splat(tanh_p[1])), s, splat(tanh_p[2]));
    Floats q = fused(fused(splat(tanh_q[0]), s, splat(tanh_q[1])), s, splat(tanh_q[2]));
    return x * p / fused(q, s, splat(tanh_q[3]));
}

INLINE Floats quick_sigmoid(Floats x)
{
    return fused(quick_tanh(x * 0.5F), splat(0.5F), splat(0.5F));
}

/* A pass for the gates and one for the candidate, which waits for them. */
INLINE void finish_gates(float *state, GateTile x[GATE_COUNT], const GateTile h[GATE_COUNT],
                         size_t height, size_t width)
{
    for (size_t r = 0; r < height; r++) {
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            Floats reset = quick_sigmoid(x[GATE_RESET].of[r][v] + h[GATE_RESET].of[r][v]);
            x[GATE_UPDATE].of[r][v] =
                quick_sigmoid(x[GATE_UPDATE].of[r][v] + h[GATE_UPDATE].of[r][v]);
            x[GATE_CANDIDATE].of[r][v] =
                fused(reset, h[GATE_CANDIDATE].of[r][v], x[GATE_CANDIDATE].of[r][v]);
        }
    }
    for (size_t r = 0; r < height; r++) {
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            float *at = state + r * width + v * LANES;
            Floats n = quick_tanh(x[GATE_CANDIDATE].of[r][v]);
            store(at, fused(x[GATE_UPDATE].of[r][v], load(at) - n, n));
        }
    }
}

TARGET static void update(float *state, ByteRows in, ByteRows old, const ByteGru *gru, size_t rows,
                          size_t width)
{
    for (size_t column = 0; column < width; column += TILE_COLUMNS)
        for (size_t first = 0; first < rows; first += BYTE_ROWS) {
            size_t height = least(BYTE_ROWS, rows - first);
            GateTile x[GATE_COUNT], h[GATE_COUNT];
            for (size_t gate = 0; gate < GATE_COUNT; gate++) {
                project_gate(&x[gate], byte_rows_from(in, first, width), height, &gru->input[gate],
                             gru->input_bias[gate], column, width);
                project_gate(&h[gate], byte_rows_from(old, first, width), height,
                             &gru->hidden[gate], gru->hidden_bias[gate], column, width);
            }
            finish_gates(state + first * width + column, x, h, height, width);
        }
}
