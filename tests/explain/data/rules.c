/* Each line that ends in "finds RULE" must get that finding at -O2, and no other line may get any. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { N = 2048 };
double grid[N][N], other[N][N], little[24][24];
struct node { struct node *next; long key; };
struct record { char text[250]; int amount; };
struct point { int x, y, z; };
struct bytes { uint8_t *data; size_t count; };

void down_columns(void)
{
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            grid[i][j] = i; // finds column-order
}

void down_flat_columns(double *cells, int rows, int columns)
{
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++)
            cells[i * columns + j] += 1; // finds column-order
}

void down_row_pointers(double **rows, int count)
{
    for (int j = 0; j < count; j++)
        for (int i = 0; i < count; i++)
            rows[i][j] += 1; // finds column-order
}

void along_rows(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            grid[i][j] += 1;
}

void down_cached_columns(void)
{
    for (int j = 0; j < 24; j++)
        for (int i = 0; i < 24; i++)
            little[i][j] = i;
}

void transposed(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            other[j][i] = grid[i][j]; // finds missing-tiling
}

long every_hundredth(const long *values, size_t count)
{
    long sum = 0;
    for (size_t i = 0; i < count; i += 100)
        sum += values[i]; // finds strided-access
    return sum;
}

long list(const struct node *node)
{
    long sum = 0;
    while (node) {
        sum += node->key;
        node = node->next; // finds pointer-chasing
    }
    return sum;
}

long one_field(const struct record *records, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += records[i].amount; // finds sparse-fields
    return sum;
}

long all_fields(const struct point *points, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += points[i].x + points[i].y * points[i].z;
    return sum;
}

void gather(long *out, const long *table, const int *indexes, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = table[indexes[i]]; // finds random-gather
}

void small_table(long *out, const long *table, const uint8_t *indexes, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = table[indexes[i]];
}

int keep(int *out, const int *in, int count, int limit)
{
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (in[i] < limit) // finds conditional-store
            out[kept++] = in[i];
    return kept;
}

double two_sums(const double *in, int count)
{
    double low = 0, high = 0;
    for (int i = 0; i < count; i++)
        if (in[i] < 0.5) // finds unpredictable-branch
            low += in[i];
        else
            high += in[i];
    return low / high;
}

long conditional_move(const long *in, int count, long limit)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum += in[i] < limit ? in[i] : limit;
    return sum;
}

void running_maximum(const long *in, int count, int *place)
{
    long most = in[0];
    for (int i = 1; i < count; i++)
        if (in[i] > most) {
            most = in[i];
            *place = i;
        }
}

void by_counter(long *out, int count)
{
    for (int i = 0; i < count; i++)
        if (i % 3 == 0)
            out[i] = i;
}

long checked(const long *in, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        if (in[i] < 0)
            abort();
        sum += in[i];
    }
    return sum;
}

void ladder(char *out, const int *in, int count)
{
    for (int i = 0; i < count; i++)
        if (in[i] < 10) // finds branch-ladder
            out[i] = 'a';
        else if (in[i] < 200)
            out[i] = 'q';
        else if (in[i] < 3000)
            out[i] = 'c';
        else if (in[i] < 40000)
            out[i] = 'x';
}

int search(const int *keys, int count, int key)
{
    int low = 0, high = count - 1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (keys[middle] == key)
            return middle;
        if (keys[middle] < key) // finds branchy-search
            low = middle + 1;
        else
            high = middle - 1;
    }
    return -1;
}

void many_targets(void (**steps)(void), int count)
{
    for (int i = 0; i < count; i++)
        steps[i](); // finds indirect-call
}

void one_target(void (*step)(int), int count)
{
    for (int i = 0; i < count; i++)
        step(i);
}

float reduction(const float *in, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += in[i]; // finds reduction-chain
    return sum;
}

void prefix_sums(float *out, const float *in, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        out[i] = sum += in[i]; // finds recurrence
}

uint32_t table_crc(const uint32_t table[256], const uint8_t *in, size_t count)
{
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++)
        crc = table[(crc ^ in[i]) & 255] ^ crc >> 8; // finds recurrence
    return crc;
}

unsigned long ones(int count)
{
    unsigned long mask = 0;
    for (int i = 0; i < count; i++)
        mask = mask << 1 | 1;
    return mask;
}

struct series { const double *terms; int count; };
void horner(double *out, const struct series *all, int count, double x)
{
    for (int i = 0; i < count; i++) {
        double value = 0;
        for (int k = 0; k < all[i].count; k++)
            value = value * x + all[i].terms[k]; // finds recurrence
        out[i] = value;
    }
}

void atomic_total(_Atomic long *total, const int *in, int count)
{
    for (int i = 0; i < count; i++)
        *total += in[i]; // finds store-load-chain
}

void digit_counts(uint8_t *out, const uint32_t *in, int count)
{
    for (int i = 0; i < count; i++) {
        uint8_t digits = 0;
        for (uint32_t rest = in[i]; rest; rest >>= 3) // finds unpredictable-exit
            digits++;
        out[i] = digits;
    }
}

void fixed_inner_loop(uint32_t *out, const uint32_t *in, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 7; k++)
            out[i] += in[i] >> k;
}

long roots(const int *parents, const int *starts, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        int at = starts[i];
        while (at)
            sum += at = parents[at]; // finds pointer-chasing
    }
    return sum;
}

void picked_rows(int *restrict sums, const int (*rows)[16], const int *picks, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 16; k++)
            sums[k] += rows[picks[i]][k]; // finds random-gather
}

long used_on_the_next_line(const struct record *records, const int *picks, int count, int rate)
{
    long sum = 0;
    for (int i = 0; i < count; i++) {
        int amount = records[picks[i]].amount; // finds random-gather
        sum += (long)amount * rate;
    }
    return sum;
}

void running_columns(unsigned *cells, int rows, int columns)
{
    for (int j = 0; j < columns; j++)
        for (int i = 1; i < rows; i++)
            cells[i * columns + j] += cells[(i - 1) * columns + j]; // finds column-order
}

size_t set_bits(uint32_t *out, const uint64_t *words, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        for (int bit = 0; bit < 64; bit++)
            if (words[i] >> bit & 1) // finds conditional-store
                out[found++] = i * 64 + bit;
    return found;
}

void scaled_sum(float *out, const float *in, int count)
{
    for (int i = 0; i < count; i++)
        out[i] += 2 * in[i]; // finds aliasing
}

size_t vowels(const char *text, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += strchr("aeiou", text[i]) != NULL; // finds costly-call
    return found;
}

int find_name(char **names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

void histogram(unsigned *counts, const uint8_t *in, int count)
{
    for (int i = 0; i < count; i++)
        counts[in[i]]++; // finds store-load-chain
}

void remainders(uint64_t *values, int count, uint64_t modulus)
{
    for (int i = 0; i < count; i++)
        values[i] %= modulus; // finds division
}

void constant_remainders(uint64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] %= 1000003;
}

void cubes(double *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = pow(values[i], 3); // finds costly-call
}

void may_overlap(short *out, const short *in)
{
    for (int i = 0; i < 1024; i++)
        out[i] += in[i]; // finds aliasing
}

void vectorized(short *restrict out, const short *in)
{
    for (int i = 0; i < 1024; i++)
        out[i] += in[i];
}

void reloads(struct bytes *bytes)
{
    for (size_t i = 0; i < bytes->count; i++)
        bytes->data[i] ^= 1; // finds aliasing
}

void any_length(uint8_t *data, size_t count)
{
    for (size_t i = 0; i < count; i++)
        data[i] += 3; // finds not-vectorized
}

#define FOUR(code) code code code code
uint64_t long_body(uint64_t a, uint64_t b, uint64_t c, uint64_t d, int count)
{
    for (int i = 0; i < count; i++) { // finds large-loop
        FOUR(FOUR(FOUR(FOUR(FOUR(a += 0x12345; b ^= 0x54321; c -= 0x777777; d += 0x999; __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));)))))
    }
    return a + b + c + d;
}
