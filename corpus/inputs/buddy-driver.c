/* Builds decision diagrams with BuDDy: `queens N`, or `multiply BITS`, which then reorders. */
#include <bdd.h>
#include <bvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void update(BDD *target, BDD operand, int operation)
{
    bdd_addref(operand);
    BDD result = bdd_addref(bdd_apply(*target, operand, operation));
    bdd_delref(operand);
    bdd_delref(*target);
    *target = result;
}

static void queens(int size)
{
    bdd_setvarnum(size * size);
    BDD board = bddtrue;
    for (int row = 0; row < size; row++) {
        BDD choices = bddfalse;
        for (int column = 0; column < size; column++) {
            BDD choice = bdd_ithvar(row * size + column);
            for (int cell = 0; cell < size * size; cell++) {
                int down = abs(cell / size - row), across = abs(cell % size - column);
                if (down + across > 0 && (down == 0 || across == 0 || down == across))
                    update(&choice, bdd_nithvar(cell), bddop_and);
            }
            update(&choices, choice, bddop_or);
        }
        update(&board, choices, bddop_and);
    }
    printf("%.0f\n", bdd_satcount(board));
}

static void multiply(int bits)
{
    bdd_setvarnum(2 * bits);
    BVEC product = bvec_mul(bvec_var(bits, 0, 2), bvec_var(bits, 1, 2));
    bdd_varblockall();
    bdd_reorder(BDD_REORDER_SIFT);
    printf("%d\n", bdd_anodecount(product.bitvec, product.bitnum));
}

int main(int argc, char **argv)
{
    if (argc != 3 || bdd_init(100000, 50000) != 0)
        return 2;
    (strcmp(argv[1], "queens") == 0 ? queens : multiply)(atoi(argv[2]));
    return 0;
}
