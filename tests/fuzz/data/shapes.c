/* A little of each thing that an object's reader meets. It needs no headers, so it stays small. */
struct cell {
    struct cell *next;
    union {
        float weights[2][3];
        unsigned flag : 3;
    };
};

_Noreturn void stop(int code);
struct cell pool[4];

static inline float heaviest(const struct cell *cell)
{
    float most = 0;
    for (int i = 0; i < 3; i++)
        most = cell->weights[1][i] > most ? cell->weights[1][i] : most;
    return most;
}

int walk(const struct cell *cell, int kind)
{
    static int calls;
    for (; cell; cell = cell->next) {
        switch (kind++) {
        case 0: calls += 11; break;
        case 1: calls ^= (int)heaviest(cell); break;
        case 2: calls *= walk(pool, 0); break;
        case 3: calls -= 23; break;
        case 5: stop(kind);
        }
    }
    return calls;
}
