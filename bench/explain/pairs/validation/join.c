/* Totals the tax on sales, looking up each buyer's rate in the table of customers. */
#include <stddef.h>
#include <stdint.h>

struct sale {
    uint32_t customer, cents;
};

struct customer {
    uint64_t account;
    uint32_t region, tax_class;
};

#ifndef AFTER
uint64_t total_tax(const struct sale *sales, size_t count, const struct customer *customers,
                   const uint32_t *rates)
{
    uint64_t tax = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t tax_class = customers[sales[i].customer].tax_class; /* STALL back_end */
        tax += (uint64_t)sales[i].cents * rates[tax_class];
    }
    return tax / 10000;
}
#else
/* The classes are kept in a column of bytes, which fits in the cache. */
uint64_t total_tax(const struct sale *sales, size_t count, const uint8_t *tax_classes,
                   const uint32_t *rates)
{
    uint64_t tax = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t tax_class = tax_classes[sales[i].customer];
        tax += (uint64_t)sales[i].cents * rates[tax_class];
    }
    return tax / 10000;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { SALES = 1500000, CUSTOMERS = 3000000 };
static struct sale sales[SALES];
static struct customer customers[CUSTOMERS];
static uint8_t tax_classes[CUSTOMERS];
static const uint32_t rates[] = {0, 500, 700, 1900, 2100};
void prepare(void)
{
    for (int i = 0; i < CUSTOMERS; i++)
        customers[i].tax_class = tax_classes[i] = (uint8_t)draw(5);
    for (int i = 0; i < SALES; i++)
        sales[i] = (struct sale){draw(CUSTOMERS), draw(20000)};
}
double run(void)
{
#ifndef AFTER
    return (double)total_tax(sales, SALES, customers, rates);
#else
    return (double)total_tax(sales, SALES, tax_classes, rates);
#endif
}
#endif
