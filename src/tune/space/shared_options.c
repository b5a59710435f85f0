/* The options that are the same for every compiler. */
#include "tune/space/options.h"

static const OptionRow rows[] = {
    {{"-O2"}, .profile = PROFILE_OF_ITS_OWN},
    {{PROFILE_FLAG}, .needs = NEEDS_PROFILE},
    /* Where the heap comes from. The settings ask for transparent huge pages. */
    {{"GLIBC_TUNABLES=glibc.malloc.hugetlb=1", LINKED_WITH("libmimalloc.so.2"),
      LINKED_WITH("libjemalloc.so.2") " MALLOC_CONF=thp:always", LINKED_WITH("libjemalloc.so.2"),
      LINKED_WITH("libtcmalloc_minimal.so.4")},
     .needs = NEEDS_ALL,
     .is_lever = true},
};

const OptionTable shared_options = {rows, COUNT_OF(rows)};
