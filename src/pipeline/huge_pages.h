/* Which 2 MB ranges of a process Linux would give a huge page, at their first fault. */
#pragma once

#include "base/map.h"
#include "pipeline/simulator.h"

/* Zeroed has none. The owner calls huge_pages_free. */
struct HugePages {
    bool unasked; /* a range needs no advice */
    Arena arena;
    Map states;  /* by range */
    size_t used; /* the ranges that have one now */
};

typedef enum {
    RANGE_OTHER,   /* it is not all private anonymous memory */
    RANGE_FRESH,   /* it is */
    RANGE_EMPTIED, /* its pages have been given back */
    RANGE_ADVISED, /* MADV_HUGEPAGE */
    RANGE_REFUSED, /* MADV_NOHUGEPAGE */
} RangeChange;

typedef enum { FAULT_SMALL, FAULT_HUGE, FAULT_SPARED } FaultKind;

void huge_pages_change(HugePages *pages, uint64_t address, uint64_t size, RangeChange change);
/* What the first use of the small page at `address` leads to. */
FaultKind huge_pages_fault(HugePages *pages, uint64_t address);
bool huge_pages_find(const HugePages *pages, uint64_t address);
void huge_pages_free(HugePages *pages);

static inline bool huge_pages_hold(const HugePages *pages, uint64_t address)
{
    return pages->used > 0 && huge_pages_find(pages, address);
}
