/* One core of a six-core Core i7-8700K at 4.3 GHz, with its sibling thread idle and 4 KB pages.
 * Without AVX-512 it is the server's core, so only what lies beyond L1 is given here.
 *
 * Each number names its source:
 *   wikichip  en.wikichip.org, "Skylake (client)"
 *   7-cpu     7-cpu.com/cpu/Skylake.html, as others quote it. It timed a four-core i7-6700, whose
 *             ring is shorter, so L3 may be a few cycles slower on this chip
 *   intel     Intel's optimization reference manual
 *   aida      AIDA64's tests of this chip, github.com/InstLatx64/InstLatx64
 *   estimate  our own choice, where nothing is published or the model is simpler than the core */
#include "pipeline/cpu.h"

void cpu_make_skylake_client(Cpu *cpu)
{
    MemoryTable *memory = &cpu->memory;
    memory->l2.geometry = (CacheGeometry){1024, 4}; /* wikichip: 256 KB, 4 ways */
    memory->l2.latency = 12;                        /* 7-cpu */
    memory->l2.cycles_per_line = 2;                 /* intel: 29 bytes a cycle */
    memory->l2.write_back = 2;                      /* aida */
    memory->l2_misses = 32;                         /* estimate */

    /* wikichip: 2 MB a core. It has up to 16 ways; 12 make the sets a power of two. */
    memory->l3.geometry = (CacheGeometry){16384, 12};
    memory->l3.latency = 42;        /* 7-cpu */
    memory->l3.cycles_per_line = 4; /* intel: 18 bytes a cycle */
    memory->l3.write_back = 3;      /* aida */

    memory->dram.latency = 261;        /* 7-cpu: 42 cycles and 51 ns */
    memory->dram.cycles_per_line = 14; /* estimate: about 20 GB/s */
    memory->dram.write_back = 4;       /* estimate */
}
