/* Each function prefetches lines in one form of address, waits, and then loads them in a chain.
 * Every line is on a page of its own, and is used once. The pages are the file's, since the kernel
 * would leave fresh ones in the caches. */
enum { LINES = 32, STRIDE = 4096 + 64 };

#define PREFETCHING(name, instructions)                                                            \
    __attribute__((used, aligned(64))) static const char name##_lines[LINES * STRIDE] = {0};       \
    __attribute__((noipa)) static void name(void)                                                  \
    {                                                                                              \
        __asm__ volatile(".set line, " #name "_lines\n"                                            \
                         ".rept %c0\n" instructions "\n.set line, line + %c1\n.endr\n"             \
                         "mov $1000, %%eax\n1: dec %%eax\njnz 1b\n"                                \
                         ".set line, " #name "_lines\n"                                            \
                         ".rept %c0\nmov line(%%rax), %%rax\n.set line, line + %c1\n.endr"         \
                         :                                                                         \
                         : "i"(LINES), "i"(STRIDE)                                                 \
                         : "rax", "r12", "r13");                                                   \
    }

PREFETCHING(wrong_line, "mov $line, %%eax; prefetcht0 1024(%%rax)")
PREFETCHING(base, "mov $line, %%r12d; prefetcht0 (%%r12)")
PREFETCHING(short_offset, "mov $line + 128, %%r13d; prefetchnta -128(%%r13)")
PREFETCHING(long_offset, "mov $line + 1000, %%eax; prefetcht1 -1000(%%rax)")
PREFETCHING(indexed, "mov $line - 800, %%eax; mov $100, %%r12d; prefetchw (%%rax, %%r12, 8)")
PREFETCHING(index_alone, "mov $100, %%eax; prefetcht0 line - 400(, %%rax, 4)")
PREFETCHING(relative, "prefetcht0 line(%%rip)")

int main(void)
{
    wrong_line();
    base();
    short_offset();
    long_offset();
    indexed();
    index_alone();
    relative();
    return 0;
}
