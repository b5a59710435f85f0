/* Adds up the encoded size of a compiler's instructions. */

struct insn;
struct insn_class {
    int (*size)(const struct insn *);
    int base, per_operand;
};
struct insn {
    const struct insn_class *class;
    int operands;
};

#ifndef AFTER
long assign_offsets(const struct insn *code, int count, long *offsets)
{
    long offset = 0;
    for (int i = 0; i < count; i++) {
        offsets[i] = offset;
        offset += code[i].class->size(&code[i]); /* STALL bad_speculation */
    }
    return offset;
}
#else
long assign_offsets(const struct insn *code, int count, long *offsets)
{
    long offset = 0;
    for (int i = 0; i < count; i++) {
        offsets[i] = offset;
        offset += code[i].class->base + code[i].class->per_operand * code[i].operands;
    }
    return offset;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 500000 };
static struct insn code[N];
static long offsets[N];
static int move_size(const struct insn *insn)
{
    return 1 + insn->operands;
}
static int call_size(const struct insn *insn)
{
    return 5 + 2 * insn->operands;
}
static int load_size(const struct insn *insn)
{
    return 2 + 4 * insn->operands;
}
static const struct insn_class classes[] = {
    {move_size, 1, 1}, {call_size, 5, 2}, {load_size, 2, 4}};
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        code[i].class = &classes[draw(3)];
        code[i].operands = (int)draw(4);
    }
}
double run(void)
{
    return (double)assign_offsets(code, N, offsets);
}
#endif
