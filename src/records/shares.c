#include "records/shares.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *key, *title;
} kinds[] = {
#define X(constant, key, title) {key, title},
    SHARE_KINDS(X)
#undef X
};

static const struct {
    const char *key;
    Share share;
} subshares[] = {
#define X(constant, key, share) {key, share},
    SUBSHARE_KINDS(X)
#undef X
};

/* The first are Intel's thresholds for any program. The others are the tops of the ranges that its
 * VTune cookbook expects of well-tuned hotspots. */
static const struct {
    const char *name;
    double thresholds[SHARE_COUNT];
} regimes[WORKLOAD_CLASS_COUNT] = {
    [WORKLOAD_CLASS_ANY] = {"any", {1, 0.15, 0.15, 0.20}},
    [WORKLOAD_CLASS_CLIENT] = {"client", {1, 0.10, 0.10, 0.40}},
    [WORKLOAD_CLASS_SERVER] = {"server", {1, 0.25, 0.10, 0.60}},
    [WORKLOAD_CLASS_HPC] = {"hpc", {1, 0.10, 0.05, 0.40}},
};

const char *workload_class_name(WorkloadClass workload_class)
{
    return regimes[workload_class].name;
}

bool workload_class_parse(const char *name, WorkloadClass *workload_class)
{
    for (WorkloadClass each = 0; each < WORKLOAD_CLASS_COUNT; each++)
        if (strcmp(name, workload_class_name(each)) == 0) {
            *workload_class = each;
            return true;
        }
    return false;
}

const char *share_key(Share share)
{
    return kinds[share].key;
}

const char *share_title(Share share)
{
    return kinds[share].title;
}

double share_threshold(Share share, WorkloadClass workload_class)
{
    return regimes[workload_class].thresholds[share];
}

const char *subshare_key(Subshare subshare)
{
    return subshares[subshare].key;
}

Share subshare_parent(Subshare subshare)
{
    return subshares[subshare].share;
}

Shares shares_from_amounts(const double amounts[SHARE_COUNT])
{
    double total = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        total += amounts[share];
    assert(total > 0);
    Shares shares = {0};
    for (Share share = 0; share < SHARE_COUNT; share++)
        shares.of[share] = amounts[share] / total;
    return shares;
}

double slots_total(const double slots[SLOT_KIND_COUNT])
{
    double total = 0;
    for (size_t i = 0; i < SLOT_KIND_COUNT; i++)
        total += slots[i];
    return total;
}

Shares shares_from_slots(const double slots[SLOT_KIND_COUNT])
{
    double amounts[SHARE_COUNT] = {
        [SHARE_RETIRING] = slots[SLOT_RETIRING],
        [SHARE_FRONT_END] = slots[SLOT_FETCH_LATENCY] + slots[SLOT_FETCH_BANDWIDTH],
        [SHARE_BAD_SPECULATION] = slots[SLOT_BAD_SPECULATION],
        [SHARE_BACK_END] = slots[SLOT_MEMORY] + slots[SLOT_CORE],
    };
    Shares shares = shares_from_amounts(amounts);
    double total = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        total += amounts[share];
    shares.has_level_2 = true;
    shares.fetch_latency = slots[SLOT_FETCH_LATENCY] / total;
    shares.memory = slots[SLOT_MEMORY] / total;
    return shares;
}

void shares_blend(Shares *mean, const Shares *next, double part)
{
    for (Share share = 0; share < SHARE_COUNT; share++)
        mean->of[share] += part * (next->of[share] - mean->of[share]);
    mean->fetch_latency += part * (next->fetch_latency - mean->fetch_latency);
    mean->memory += part * (next->memory - mean->memory);
}

double shares_distance(const Shares *a, const Shares *b)
{
    double sum = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        sum += fabs(a->of[share] - b->of[share]);
    return sum / SHARE_COUNT;
}

bool shares_are_stalled(const Shares *shares)
{
    return fmax(shares->of[SHARE_BAD_SPECULATION], shares->of[SHARE_BACK_END]) > STALLED_ABOVE;
}

Share shares_bottleneck(const Shares *shares, WorkloadClass workload_class)
{
    Share worst = SHARE_NONE;
    double furthest = 0;
    for (Share stall = SHARE_FRONT_END; stall < SHARE_COUNT; stall++) {
        double excess = shares->of[stall] - share_threshold(stall, workload_class);
        if (excess > furthest) {
            furthest = excess;
            worst = stall;
        }
    }
    return worst;
}

void shares_round(const Shares *shares, int whole, int parts[SHARE_COUNT])
{
    int left = whole;
    for (Share share = 0; share < SHARE_COUNT; share++) {
        parts[share] = (int)(shares->of[share] * whole);
        left -= parts[share];
    }
    for (; left > 0; left--) {
        Share next = 0;
        for (Share share = 1; share < SHARE_COUNT; share++)
            if (shares->of[share] * whole - parts[share] > shares->of[next] * whole - parts[next])
                next = share;
        parts[next]++;
    }
}

void shares_round_subshares(const Shares *shares, int whole, int parts[SUBSHARE_COUNT])
{
    int of[SHARE_COUNT];
    shares_round(shares, whole, of);
    for (Subshare first = 0; first < SUBSHARE_COUNT; first += 2) {
        double fraction = first == SUBSHARE_MEMORY ? shares->memory : shares->fetch_latency;
        parts[first] = parts[first + 1] = -1;
        if (!shares->has_level_2 || isnan(fraction))
            continue;
        Share share = subshare_parent(first);
        double part = shares->of[share] > 0 ? fraction / shares->of[share] : 0;
        parts[first] = (int)lround(fmin(fmax(part, 0), 1) * of[share]);
        parts[first + 1] = of[share] - parts[first];
    }
}

static double stored_fraction(int parts)
{
    return parts < 0 ? NAN : (double)parts / STORED_PARTS;
}

Shares shares_as_stored(const Shares *shares)
{
    int of[SHARE_COUNT], parts[SUBSHARE_COUNT];
    shares_round(shares, STORED_PARTS, of);
    shares_round_subshares(shares, STORED_PARTS, parts);
    Shares stored = {.has_level_2 = shares->has_level_2,
                     .fetch_latency = stored_fraction(parts[SUBSHARE_FETCH_LATENCY]),
                     .memory = stored_fraction(parts[SUBSHARE_MEMORY])};
    for (Share share = 0; share < SHARE_COUNT; share++)
        stored.of[share] = stored_fraction(of[share]);
    return stored;
}

double fraction_as_stored(double fraction)
{
    return round(fraction * STORED_PARTS) / STORED_PARTS;
}
