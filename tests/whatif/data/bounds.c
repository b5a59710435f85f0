/* For test_bounds.c. */
struct S {
    unsigned char *out;
    int n, live;
    unsigned buf;
};
void flush(struct S *s)
{
    while (s->live >= 8) {
        s->out[s->n++] = s->buf >> 24;
        s->buf <<= 8;
        s->live -= 8;
    }
}
void put(unsigned char *out, unsigned long acc, int bits)
{
    while (bits >= 8) {
        bits -= 8;
        *out++ = acc >> bits;
    }
}
unsigned reverse(unsigned code, int length)
{
    unsigned r = 0;
    for (int i = 0; i < length; i++) {
        r = r << 1 | (code & 1);
        code >>= 1;
    }
    return r;
}
struct N {
    int id;
    char name[8];
    long rest[4];
};
unsigned hash_name(const struct N *p)
{
    unsigned h = 0;
    for (const char *c = p->name; *c; c++)
        h = h * 31 + *c;
    return h;
}
unsigned hash_some(const struct N *p, int n)
{
    unsigned h = 0;
    for (int i = 0; i < n; i++)
        h = h * 31 + p->name[i];
    return h;
}
float table[100];
float total(int n)
{
    float s = 0;
    for (int i = 0; i < n; i++)
        s += table[i];
    return s;
}
float ring[4096];
float delay(const float *in, int n)
{
    float s = 0;
    for (int i = 0; i < n; i++)
        s += in[i] * ring[i & 4095];
    return s;
}
float delay2(const float *in, int n)
{
    float s = 0;
    for (int i = 0, k = 0; i < n; i++) {
        s += in[i] * ring[k];
        if (++k == 4096)
            k = 0;
    }
    return s;
}
int bitset(const unsigned *set, int n)
{
    int c = 0;
    while (n-- > 0)
        c += set[n >> 5] >> (n & 31) & 1;
    return c;
}
int local(const unsigned *keys, int n)
{
    int counts[64] = {0};
    for (int i = 0; i < n; i++)
        counts[keys[i]]++;
    return counts[keys[0]];
}
struct T {
    int size;
    unsigned slots[512];
    int last;
};
unsigned look(const struct T *t, const unsigned *keys, int n)
{
    unsigned s = 0;
    for (int i = 0; i < n; i++)
        s += t->slots[keys[i]];
    return s;
}
struct Open {
    int n;
    float items[1];
};
float open_end(const struct Open *p)
{
    float s = 0;
    for (int i = 0; i < p->n; i++)
        s += p->items[i];
    return s;
}
unsigned fade(const unsigned *a, int n, unsigned scale, int *log)
{
    unsigned s = 0;
    for (int i = 0; i < n; i++) {
        s += a[i] * scale;
        if (a[i] == 7) {
            scale >>= 1;
            *log = i;
        }
    }
    return s;
}
unsigned skip(const char *s, unsigned beg, unsigned end)
{
    while (beg < end && (s[beg] == ' ' || s[beg] == '\t'))
        beg++;
    return beg;
}
#define SPLIT(name, type)                                                                          \
    void name(const type *a, int n, volatile long *low, volatile long *high)                       \
    {                                                                                              \
        long x = 0, y = 0;                                                                         \
        for (int i = 0; i < n; i++) {                                                              \
            if (a[i] < 64) {                                                                       \
                x += a[i] * 3;                                                                     \
                __asm__ volatile("nop");                                                           \
            } else                                                                                 \
                y ^= a[i];                                                                         \
        }                                                                                          \
        *low = x;                                                                                  \
        *high = y;                                                                                 \
    }
SPLIT(split_text, char)
SPLIT(split_numbers, int)
int many(const int *a, const int *b, const int *c, const int *d, int n)
{
    int s = 0;
    for (int i = 0; i < n; i++) {
        if (a[i] > 99) {
            s += 3;
            __asm__ volatile("nop");
        }
        if (b[i] > 99) {
            s ^= 5;
            __asm__ volatile("nop");
        }
        if (c[i] > 99) {
            s -= 7;
            __asm__ volatile("nop");
        }
        if (d[i] > 99) {
            s *= 9;
            __asm__ volatile("nop");
        }
    }
    return s;
}
void clear(int *slots, int bits, int x)
{
    for (int i = 0; i < 1 << bits; i++)
        slots[i] = x;
}
short grid[100][200];
long corner(int rows, int columns)
{
    long s = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            s += grid[r][c];
    return s;
}
struct Out {
    int used;
    char bytes[64];
};
void buffered(struct Out *o, const char *in, int n)
{
    for (int i = 0; i < n; i++) {
        if (o->used == 64)
            o->used = 0;
        o->bytes[o->used++] = in[i];
    }
}
long print_all(const unsigned *values, long n, char *text)
{
    long used = 0;
    for (long i = 0; i < n; i++) {
        char digits[12];
        int length = 0;
        unsigned value = values[i];
        do {
            digits[length++] = (char)('0' + value % 10);
            value /= 10;
        } while (value);
        while (length)
            text[used++] = digits[--length];
    }
    return used;
}
