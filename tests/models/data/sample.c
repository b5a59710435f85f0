/* The program whose inputs and answers are pinned. The tests read its machine code from the files
 * beside it, so that no compiler's choices count. GCC 12.2 wrote them, in this folder:
 *
 *   gcc -S -fdebug-prefix-map=$PWD=. -g -fno-var-tracking -O2 sample.c -o sample.O2.s
 *   gcc -S -fdebug-prefix-map=$PWD=. -g1 -O3 -funroll-loops sample.c -o sample.O3.s
 */
struct order {
    struct order *next;
    long amount;
};

int report(long value);

float grid[1024][1024];
unsigned keys[100000], counts[1 << 20];
struct order *orders;

long total_amount(const struct order *order)
{
    long total = 0;
    for (; order; order = order->next)
        total += order->amount;
    return total;
}

static inline unsigned bucket(unsigned key)
{
    return (key ^ key >> 16) * 0x45d9f3bU >> 12;
}

__attribute__((noinline)) void count_keys(const unsigned *values, unsigned least)
{
    for (int i = 0; i < 100000; i++)
        if (values[i] > least)
            counts[bucket(values[i])]++;
}

__attribute__((noinline)) float sum_columns(void)
{
    float sum = 0;
    for (int column = 0; column < 128; column++)
        for (int row = 0; row < 1024; row++)
            sum += grid[row][column] / 3;
    return sum;
}

__attribute__((noinline)) void brighten(unsigned char *pixels, int step)
{
    for (int i = 0; i < 399999; i++)
        pixels[i] += step;
}

int main(int count, char **arguments)
{
    brighten((unsigned char *)keys, *arguments[0]);
    count_keys(keys, count);
    return report(total_amount(orders) + (long)sum_columns());
}
