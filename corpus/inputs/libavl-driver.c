/* Fills an AVL tree with COUNT random numbers, and then uses it: `lookup COUNT` or `rank COUNT`. */
#include <avl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uintptr_t draw(uintptr_t bound)
{
    static uint64_t seed = 1;
    seed = seed * 16807 % 2147483647;
    return seed % bound;
}

static int compare(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uintptr_t count = strtoul(argv[2], NULL, 10), sum = 0;
    int ranks = strcmp(argv[1], "rank") == 0;
    avl_tree_t *tree = avl_alloc_tree(compare, NULL);
    for (uintptr_t i = 0; i < count; i++)
        avl_insert(tree, (void *)(1 + draw(2 * count)));
    for (uintptr_t i = 0; i < count; i++) {
        if (ranks) {
            avl_node_t *node = avl_at(tree, (unsigned)draw(avl_count(tree)));
            sum += avl_index(node);
            if (i % 2)
                avl_delete_node(tree, node);
        } else {
            sum += avl_search(tree, (void *)(1 + draw(2 * count))) != NULL;
        }
    }
    avl_free_tree(tree);
    printf("%zu\n", (size_t)sum);
    return 0;
}
