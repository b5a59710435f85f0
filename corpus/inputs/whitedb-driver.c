/* Fills an indexed WhiteDB table in local memory: `numbers COUNT` or `strings COUNT`. Then it
 * queries ranges of keys, and deletes the first record of each. */
#include <dbapi.h>
#include <indexapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long draw(long bound)
{
    static long seed = 1;
    seed = seed * 16807 % 2147483647;
    return seed % bound;
}

static wg_int make_key(void *base, long number, int strings)
{
    char text[64];
    if (!strings)
        return wg_encode_int(base, number);
    snprintf(text, sizeof text, "%09ld is a key too long for a short string", number);
    return wg_encode_str(base, text, NULL);
}

int main(int argc, char **argv)
{
    void *base = wg_attach_local_database(64 << 20);
    if (argc != 3 || !base || wg_create_index(base, 0, WG_INDEX_TYPE_TTREE, NULL, 0) != 0)
        return 2;
    int strings = strcmp(argv[1], "strings") == 0;
    long count = atol(argv[2]), found = 0;
    for (long i = 0; i < count; i++) {
        void *record = wg_create_raw_record(base, 2);
        wg_set_new_field(base, record, 0, make_key(base, draw(10 * count), strings));
        wg_set_new_field(base, record, 1, wg_encode_double(base, (double)i));
    }
    for (long i = 0; i < count / 8; i++) {
        long low = draw(10 * count);
        wg_query_arg range[] = {{0, WG_COND_GTEQUAL, make_key(base, low, strings)},
                                {0, WG_COND_LESSTHAN, make_key(base, low + 100, strings)}};
        wg_query *query = wg_make_query(base, NULL, 0, range, 2);
        void *first = wg_fetch(base, query);
        while (wg_fetch(base, query))
            found++;
        wg_free_query(base, query);
        if (first)
            wg_delete_record(base, first);
    }
    printf("%ld\n", found);
    return 0;
}
