/* Times our matrix products beside OpenBLAS's, at the shapes that the shipped networks use. Each
 * line is a shape's name, and the seconds of CPU time that ours and OpenBLAS's take for the same
 * work. The library is loaded as this runs, so that nothing else needs it. */
#include "base/arena.h"
#include "nn/kernels.h"

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

enum { TURNS = 10, PRODUCTS_A_TURN = 100 << 20 };

/* As in cblas.h. */
enum { ROW_MAJOR = 101, AS_IS = 111, TRANSPOSED = 112 };
static void (*sgemm)(int order, int form_a, int form_b, int m, int n, int k, float alpha,
                     const float *a, int a_stride, const float *b, int b_stride, float beta,
                     float *c, int c_stride);

typedef struct {
    const char *name;
    int rows, inputs, outputs;
    bool is_backward;
} Shape;

static const Shape shapes[] = {
    {"GRU, forward", 64, 64, 192, false},     {"GRU, backward", 64, 64, 192, true},
    {"messages, forward", 37, 64, 64, false}, {"messages, backward", 37, 64, 64, true},
    {"line GRU, forward", 11, 32, 96, false}, {"line GRU, backward", 11, 32, 96, true},
};

typedef struct {
    float *in, *weights, *out, *din, *dweights;
} Operands;

static void run_ours(const Shape *s, const Operands *o)
{
    if (s->is_backward)
        linear_backward(o->din, o->dweights, o->out, o->in, o->weights, s->rows, s->inputs,
                        s->outputs, false);
    else
        linear_forward(o->out, o->in, o->weights, s->rows, s->inputs, s->outputs);
}

static void run_cblas(const Shape *s, const Operands *o)
{
    if (!s->is_backward) {
        sgemm(ROW_MAJOR, AS_IS, AS_IS, s->rows, s->outputs, s->inputs, 1, o->in, s->inputs,
              o->weights, s->outputs, 0, o->out, s->outputs);
        return;
    }
    sgemm(ROW_MAJOR, TRANSPOSED, AS_IS, s->inputs, s->outputs, s->rows, 1, o->in, s->inputs, o->out,
          s->outputs, 1, o->dweights, s->outputs);
    sgemm(ROW_MAJOR, AS_IS, TRANSPOSED, s->rows, s->inputs, s->outputs, 1, o->out, s->outputs,
          o->weights, s->outputs, 0, o->din, s->inputs);
}

static double time_turn(void (*run)(const Shape *, const Operands *), const Shape *shape,
                        const Operands *operands)
{
    clock_t start = clock();
    for (int i = 0; i < PRODUCTS_A_TURN / (shape->rows * shape->inputs * shape->outputs); i++)
        run(shape, operands);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static float *matrix(Arena *arena, int rows, int columns)
{
    float *values = ARENA_NEW(arena, float, ((size_t)rows * columns));
    for (int i = 0; i < rows * columns; i++)
        values[i] = (float)(i % 7 - 3) / 8;
    return values;
}

int main(void)
{
    void *library = dlopen("libopenblas.so.0", RTLD_NOW);
    *(void **)&sgemm = library ? dlsym(library, "cblas_sgemm") : NULL;
    if (!sgemm) {
        fprintf(stderr, "%s; install libopenblas0\n", dlerror());
        return 2;
    }
    Arena arena = {0};
    for (const Shape *s = shapes; s < shapes + COUNT_OF(shapes); s++) {
        Operands operands = {
            matrix(&arena, s->rows, s->inputs), matrix(&arena, s->inputs, s->outputs),
            matrix(&arena, s->rows, s->outputs), matrix(&arena, s->rows, s->inputs),
            matrix(&arena, s->inputs, s->outputs)};
        double ours = 0, theirs = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            ours += time_turn(run_ours, s, &operands);
            theirs += time_turn(run_cblas, s, &operands);
        }
        printf("%s\t%g\t%g\n", s->name, ours, theirs);
    }
    arena_free(&arena);
    return 0;
}
