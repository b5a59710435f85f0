/* Makes garbage for the collector: `trees STEPS` copies paths of a search tree, and `graph STEPS`
 * replaces linked objects of many sizes, some with finalizers. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS = 100000, SLOTS = 60000 };

typedef struct Node {
    struct Node *child[2];
    size_t key;
} Node;

static size_t draw(size_t bound)
{
    static size_t seed = 1;
    seed = seed * 16807 % 2147483647;
    return seed % bound;
}

static Node *insert(const Node *tree, size_t key)
{
    Node *copy = GC_MALLOC(sizeof *copy);
    *copy = tree ? *tree : (Node){.key = key};
    if (key != copy->key)
        copy->child[key > copy->key] = insert(copy->child[key > copy->key], key);
    return copy;
}

static void finalize(void *object, void *count)
{
    *(size_t *)count += object != NULL;
}

int main(int argc, char **argv)
{
    static size_t finalized;
    if (argc != 3)
        return 2;
    GC_INIT();
    int trees = strcmp(argv[1], "trees") == 0;
    Node *tree = NULL, **slots = GC_MALLOC(SLOTS * sizeof *slots);
    for (long step = atol(argv[2]); step > 0; step--) {
        if (trees) {
            tree = insert(tree, draw(KEYS));
            continue;
        }
        Node *node = GC_MALLOC(sizeof *node + draw(step % 200 ? 100 : 6000));
        node->child[0] = slots[draw(SLOTS)];
        node->child[1] = GC_MALLOC_ATOMIC(1 + draw(64));
        if (step % 16 == 0)
            GC_REGISTER_FINALIZER(node->child[1], finalize, &finalized, NULL, NULL);
        slots[draw(SLOTS)] = node;
    }
    printf("%zu\n", finalized);
    return 0;
}
