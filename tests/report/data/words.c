/* A run with something for every view. </script><script>window.injected = 1</script><img src=x> */
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noipa))
#ifndef PASSES
#define PASSES 3
#endif

struct node {
    struct node *next;
    long value;
    char padding[112];
};

static unsigned state = 1;

static inline unsigned draw(void)
{
    state = state * 1103515245 + 12345;
    return state >> 16;
}

SEPARATE static struct node *make_list(int count)
{
    struct node *nodes = calloc(count, sizeof *nodes);
    for (int i = 0; i < count; i++)
        nodes[i].next = &nodes[(i * 7917L + 1) % count];
    return nodes;
}

SEPARATE static long walk_the_list_for_as_many_steps_as_the_caller_of_this_function_asks(struct node *at, int steps)
{
    long sum = 0;
    while (steps--) {
        sum += at->value; /* <img src=x> @DATA@ @LIBRARIES@ </script> */
        at = at->next;
    }
    return sum;
}

SEPARATE static long pick(int count, volatile long *kept)
{
    long sum = 0;
    /* FILLER */
    for (int i = 0; i < count; i++) {
        if (draw() & 64)
            *kept = i;
        sum += i;
    }
    return sum;
}

#define DEFINE_SEARCH(name, letter)                                                                \
    SEPARATE static long name(const char *text, int count)                                         \
    {                                                                                              \
        long found = 0;                                                                            \
        while (count--)                                                                            \
            found += strchr(text + count % 2, letter) != NULL;                                     \
        return found;                                                                              \
    }

DEFINE_SEARCH(find_comma, ',')

SEPARATE static long find_colon(const char *text, int count)
{
    long found = 0;
#ifdef BACKWARDS
    for (int i = count; i > 0; i--) {
#else
    for (int i = 0; i < count; i++) {
#endif
        found += strchr(text + i % 2, ':') != NULL;
    }
    return found;
}

int main(void)
{
    static char text[400];
    volatile long kept;
    memset(text, 'a', sizeof text - 1);
    long sum = walk_the_list_for_as_many_steps_as_the_caller_of_this_function_asks(make_list(1 << 15), 30000);
    for (int pass = 0; pass < PASSES; pass++)
        sum += pick(60000, &kept);
    sum += find_comma(text, 9000) + find_colon(text, 3000);
    return sum == 0;
}
