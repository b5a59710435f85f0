/* The parts of a page's data. page/types.d.ts describes them. */
#pragma once

#include "report/html/html.h"

typedef struct {
    const Listing *listing;
    /* The rows' functions, and then those that only the calls or the assembly know. */
    FunctionPlaces places;
    Map indexes;
} PageIndex;

PageIndex page_index_rows(const Listing *listing);
/* An array of where each of `places` is in the index, which gains those that it lacks. */
json_t *page_index_add(PageIndex *index, const FunctionPlaces *places);
/* Call this once the index is whole. */
json_t *page_functions(const PageIndex *index);
json_t *page_total(const Result *run);
/* Adds `source` or `noSource`, and `flow`, to the object of each row. */
void page_add_sources(const Listing *listing, json_t *functions);
