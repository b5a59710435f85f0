/* A stranger takes from the lead of every value that has a place, and gets the place of one that
 * has no lead left. This is Misra and Gries's summary. */
#include "facts/tally.h"

void tally_add(Tally *tally, uint64_t value, float weight)
{
    tally->total += weight;
    int weakest = 0;
    for (int i = 0; i < TALLY_SIZE; i++) {
        if (tally->places[i].value == value) {
            tally->places[i].count += weight;
            tally->places[i].lead += weight;
            return;
        }
        weakest = tally->places[i].lead < tally->places[weakest].lead ? i : weakest;
    }
    if (tally->places[weakest].lead <= 0) {
        tally->places[weakest].value = value;
        tally->places[weakest].count = tally->places[weakest].lead = weight;
        return;
    }
    for (int i = 0; i < TALLY_SIZE; i++)
        tally->places[i].lead -= weight;
}

Commonest tally_commonest(const Tally *tally)
{
    int best = 0;
    for (int i = 1; i < TALLY_SIZE; i++)
        best = tally->places[i].count > tally->places[best].count ? i : best;
    return (Commonest){tally->places[best].value,
                       tally->total > 0 ? tally->places[best].count / tally->total : 0};
}
