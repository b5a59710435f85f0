/* Each function calls `step` as often as its comment says, for n = 2,048. */
#include <stddef.h>

void step(long value);
struct image { int width, height; const long *pixels; };
struct pair { const long *items; long count; };
struct node { struct node *next; long key; };
static int defined_size = 700;

// 2048
void flat(const long *a, int n) { for (int i = 0; i < n; i++) step(a[i]); }
// 2048
void down(const long *a, size_t n) { while (n--) step(a[n]); }
// 683
void by_threes(const long *a, int n) { for (int i = 0; i < n; i += 3) step(a[i]); }
// 2048
void unrolled(const long *a, int n) { int i = 0; for (; i + 2 < n; i += 3) { step(a[i]); step(a[i + 1]); step(a[i + 2]); } for (; i < n; i++) step(a[i]); }
// 2048
void between(const long *begin, const long *end) { while (begin != end) step(*begin++); }
// 2047
void from_start(const long *a, int start, int stop) { for (int i = start; i < stop; i++) step(a[i]); }
// 2048
void by_value(struct pair pair) { for (long i = 0; i < pair.count; i++) step(pair.items[i]); }
// 2048
void on_the_stack(int a, int b, int c, int d, int e, const long *f, int n) { for (int i = 0; i < n; i++) step(f[i] + a + b + c + d + e); }
// 700
void by_variable(const long *a) { for (int i = 0; i < defined_size; i++) step(a[i]); defined_size++; }
// 2048
void string(const char *text) { while (*text) step(*text++); }
// 2048
void list(const struct node *node) { for (; node; node = node->next) step(node->key); }
// 11
void doubling(const long *a, int n) { for (int i = 1; i < n; i *= 2) step(a[i]); }
// 2048
void guarded(const long *a, int n, int mode) { if (!a || mode != 7) return; for (int i = 0; i < n; i++) step(a[i]); }
// 4194304
void fields(const struct image *image) { for (int y = 0; y < image->height; y++) for (int x = 0; x < image->width; x++) step(image->pixels[y * image->width + x]); }
// 4194304
void paired_fields(const struct image *from, struct image *to) { int w = from->width, h = from->height; to->width = h; to->height = w; for (int y = 0; y < h; y++) for (int x = 0; x < w; x += 2) { step(from->pixels[y * w + x]); step(0); } }
// 2096128
void triangle(const long *a, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) step(a[j]); }
// 4194304
void tiles(const long *a, int n, int tile) { for (int y = 0; y < n; y += tile) for (int x = 0; x < n; x += tile) for (int i = y; i < y + tile && i < n; i++) for (int j = x; j < x + tile && j < n; j++) step(a[i * n + j]); }
// 24576
void sparse_rows(const int *starts, const long *a, int n) { for (int i = 0; i < n; i++) for (int k = starts[i]; k < starts[i + 1]; k++) step(a[k]); }
static __attribute__((noinline)) void row(const long *a, int count) { for (int i = 0; i < count; i++) step(a[i]); }
// 204800
void through_a_call(const long *a, int n) { for (int i = 0; i < n; i++) row(a + i, 100); }
