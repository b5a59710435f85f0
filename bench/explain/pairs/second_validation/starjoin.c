/* Adds up sales by the region of the customer who made them. */
#include <stddef.h>
#include <stdint.h>

struct customer {
    uint64_t id;
    uint32_t since;
    uint8_t region, tier;
    char postcode[18];
};
struct sales {
    size_t rows;
    const uint32_t *customer, *cents;
};

#ifndef AFTER
void sales_by_region(const struct sales *sales, const struct customer *customers,
                     uint64_t totals[256])
{
    for (int r = 0; r < 256; r++)
        totals[r] = 0;
    for (size_t row = 0; row < sales->rows; row++) {
        uint8_t region = customers[sales->customer[row]].region; /* STALL back_end */
        totals[region] += sales->cents[row];
    }
}
#else
void sales_by_region(const struct sales *sales, const uint8_t *regions, uint64_t totals[256])
{
    for (int r = 0; r < 256; r++)
        totals[r] = 0;
    for (size_t row = 0; row < sales->rows; row++) {
        uint8_t region = regions[sales->customer[row]];
        totals[region] += sales->cents[row];
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { CUSTOMERS = 2500000, ROWS = 1000000 };
static struct customer customers[CUSTOMERS];
static uint8_t regions[CUSTOMERS];
static uint32_t buyer[ROWS], cents[ROWS];
void prepare(void)
{
    for (int i = 0; i < CUSTOMERS; i++)
        customers[i].region = regions[i] = (uint8_t)draw(200);
    for (int i = 0; i < ROWS; i++) {
        buyer[i] = draw(CUSTOMERS);
        cents[i] = draw(10000);
    }
}
double run(void)
{
    struct sales sales = {ROWS, buyer, cents};
    uint64_t totals[256];
#ifndef AFTER
    sales_by_region(&sales, customers, totals);
#else
    sales_by_region(&sales, regions, totals);
#endif
    return (double)totals[17];
}
#endif
