/* The innermost loops, once for each instruction set. isa_plain.c is their specification. The
 * vector sets give the same bits as each other, and differ from it only by fusing multiplies with
 * adds. A row's result never depends on the other rows. These files need only the C library.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Kernels work on panels of this many columns, and bytes are multiplied a group at a time. */
enum { PANEL = 32, BYTE_GROUP = 4, LARGEST_BYTE = 127 };

typedef struct {
    uint32_t from, to;
} Link;

/* c[rows,columns] = a[rows,depth] * b[depth,columns], or += with `accumulate`. The depth is not 0.
 * There are at most PANEL columns, but each row of `b` can be read for all of a panel. */
typedef struct {
    float *c;
    const float *a, *b;
    size_t rows, columns, depth;
    size_t c_stride, b_stride; /* from row to row */
    size_t a_stride, a_step;   /* from row to row, and from column to column */
    bool accumulate;
} PanelProduct;

/* A square matrix in bytes, with a scale for each column. Its width is whole panels. */
typedef struct {
    const int8_t *bytes; /* [width/PANEL,width/BYTE_GROUP,PANEL,BYTE_GROUP] */
    const float *scales; /* [width] */
    const int32_t *sums; /* [width], of each column's bytes */
} ByteMatrix;

static inline size_t byte_matrix_at(size_t width, size_t row, size_t column)
{
    return (column - column % PANEL) * width + (row - row % BYTE_GROUP) * PANEL +
           column % PANEL * BYTE_GROUP + row % BYTE_GROUP;
}

/* Rows in bytes, with a scale for each. Only the set that wrote them can read them. */
typedef struct {
    int8_t *bytes; /* [rows,width] */
    float *scales; /* [rows] */
} ByteRows;

static inline ByteRows byte_rows_from(ByteRows rows, size_t first, size_t width)
{
    return (ByteRows){rows.bytes + first * width, rows.scales + first};
}

enum { GATE_RESET, GATE_UPDATE, GATE_CANDIDATE, GATE_COUNT };

typedef struct {
    ByteMatrix input[GATE_COUNT], hidden[GATE_COUNT];
    const float *input_bias[GATE_COUNT], *hidden_bias[GATE_COUNT]; /* [width] */
} ByteGru;

typedef struct {
    const char *name;
    bool (*is_usable)(void); /* by this CPU and its operating system */
    void (*multiply)(const PanelProduct *product);
    /* out = in[rows,width], rounded so that each row's largest number is LARGEST_BYTE. */
    void (*quantize)(ByteRows out, const float *in, size_t rows, size_t width);
    /* For each link in order: row `to` of `received` += row `from` of `state` * matrix. */
    void (*send)(float *received, ByteRows state, const ByteMatrix *matrix, const Link *links,
                 size_t count, size_t width);
    /* state[rows,width] = GRU(in, state), as in gru.c. `old` is `state` in bytes. */
    void (*update)(float *state, ByteRows in, ByteRows old, const ByteGru *gru, size_t rows,
                   size_t width);
} Isa;

/* tanh, within 1e-4, as x P(x^2) / Q(x^2) from Lambert's continued fraction. P leads with 1. */
#define TANH_REACH 4.97F
static const float tanh_p[] = {378, 17325, 135135}, tanh_q[] = {28, 3150, 62370, 135135};
/* A row of smaller numbers is scaled as if it held this. */
#define LEAST_PEAK 1e-20F

extern const Isa isa_plain, isa_avx2, isa_avx512, isa_neon;

/* The sets of this build, fastest first, and then NULL. */
extern const Isa *const isa_table[];
/* The first usable set. If $PERFCAST_KERNELS names one, the search starts there. */
const Isa *isa_chosen(void);
