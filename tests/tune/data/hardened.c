/* Each function overflows a buffer whose size the compiler sees only after some optimization. Under
 * _FORTIFY_SOURCE at -O2, each keeps a check. The last two need tail calls to survive large inputs. */
#include <stdlib.h>
#include <string.h>

void use(char *text);

typedef struct {
    char *text;
} Holder;

static void put_held(Holder *holder, const char *text)
{
    strcpy(holder->text, text);
}

void through_a_struct(const char *text)
{
    char buffer[16];
    Holder holder = {buffer};
    put_held(&holder, text);
    use(buffer);
}

static void put_once(char *to, const char *text)
{
    for (int i = 0; i < 3; i++) {
        use(to + i);
        use(to + 2 * i);
    }
    use(to), use(to + 1), use(to + 2), use(to + 3), use(to + 4), use(to + 5), use(to + 6);
    use(to + 7), use(to + 8), use(to + 9), use(to + 10), use(to + 11), use(to + 12);
    strcpy(to, text);
}

void through_a_function_called_once(const char *text)
{
    char buffer[17];
    put_once(buffer, text);
    use(buffer);
}

void put_small(char *to, const char *text)
{
    use(to), use(to + 1), use(to + 2);
    strcpy(to, text);
}

void through_a_small_function(const char *text)
{
    char buffer[18];
    put_small(buffer, text);
    use(buffer);
}

static char shared[19];

__attribute__((noinline)) static void put_constant(char *to, const char *text)
{
    strcpy(to, text);
    use(to);
}

void through_a_constant(const char *text)
{
    put_constant(shared, text);
    put_constant(shared, text + 1);
}

void through_the_heap(const char *text)
{
    struct {
        size_t size;
        char *text;
    } block = {20};
    block.text = malloc(block.size);
    strcpy(block.text, text);
    use(block.text);
}

static char *pick(int which, char *first, char *second)
{
    switch (which) {
    case 0:
        return first;
    default:
        return second;
    }
}

void through_a_choice(const char *text, char *other)
{
    char buffer[21];
    strcpy(pick(0, buffer, other), text);
    use(buffer);
}

long odd(long count, long sum);

__attribute__((noinline)) long even(long count, long sum)
{
    return count ? odd(count - 1, sum + count) : sum;
}

__attribute__((noinline)) long odd(long count, long sum)
{
    return count ? even(count - 1, sum ^ count) : sum;
}
