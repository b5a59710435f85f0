/* Each slot's choice and size are resampled together, in turn, as in the sum of single effects
 * model (SuSiE) of Wang and others. So an effect moves freely among flags that have only been built
 * together. Effects are only roughly additive, so builds far from the best get less weight. */
#include "tune/search/effects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIZES = 3, COMPONENTS = 2 * SIZES, WARM_UP = 6, RECENT = 600 };

/* The prior of an effect is a mixture of normals with these means, and half as large a
 * deviation. */
static const double sizes[SIZES] = {0.015, 0.05, 0.2};
static const double size_shares[DOMAIN_COUNT][SIZES] = {{0.45, 0.35, 0.2}, {0.75, 0.22, 0.03}};
static const double prior_residual_sd = 0.015, least_residual_sd = 0.005, prior_observations = 4;
static const double distance_error = 0.15;

typedef struct {
    double mean, precision; /* of the prior */
    double variance;        /* of the posterior */
    double offset;          /* the constant term of its log probability */
} SizeComponent;

typedef struct {
    const Selection *selection;
    double gain, weight;
} TimedSelection;

typedef struct {
    size_t count;
    LIST(TimedSelection) observations;
    double *gram;              /* [count][count], weighted and centred */
    double *covariances;       /* [count]: weighted, with the residuals */
    SizeComponent *components; /* [count][COMPONENTS] */
    double *chances;
    double empty; /* the logarithm of the prior probability of an empty slot */
} Sampler;

static void observe(Arena *arena, Sampler *sampler, const History *history, double residual_sd)
{
    double best = history_binary(history, history_best(history))->score;
    size_t count = history->candidates.count;
    for (size_t i = count > RECENT ? count - RECENT : 0; i < count; i++) {
        const TunedBinary *binary = history_binary(history, i);
        if (!tuned_binary_is_timed(binary) || history->candidates.items[i].is_excluded)
            continue;
        double gain = best - binary->score, error = tuned_binary_error(history, binary);
        LIST_PUSH(arena, &sampler->observations,
                  (TimedSelection){
                      &history->candidates.items[i].selection, gain,
                      1 / (pow(residual_sd, 2) + pow(error, 2) + pow(distance_error * gain, 2))});
    }
}

static void sum_observations(Arena *arena, Sampler *sampler)
{
    size_t count = sampler->count, *on = ARENA_NEW(arena, size_t, count);
    double *sums = ARENA_NEW(arena, double, count), total = 1e-9, gains = 0;
    for (size_t i = 0; i < sampler->observations.count; i++) {
        const TimedSelection *seen = &sampler->observations.items[i];
        size_t size = 0;
        for (size_t j = 0; j < count; j++)
            if (seen->selection->has[j])
                on[size++] = j;
        for (size_t j = 0; j < size; j++) {
            sums[on[j]] += seen->weight;
            sampler->covariances[on[j]] += seen->weight * seen->gain;
            for (size_t k = 0; k < size; k++)
                sampler->gram[on[j] * count + on[k]] += seen->weight;
        }
        total += seen->weight;
        gains += seen->weight * seen->gain;
    }
    for (size_t j = 0; j < count; j++) {
        sampler->covariances[j] -= sums[j] * gains / total;
        for (size_t k = 0; k < count; k++)
            sampler->gram[j * count + k] -= sums[j] * sums[k] / total;
    }
}

static void set_priors(Sampler *sampler, const FlagSpace *space, Domain domain)
{
    double filled = 0;
    for (size_t j = 0; j < sampler->count; j++) {
        Prior prior = prior_of_choice(space->items[j].name, domain);
        filled += (prior.helps + prior.harms) / EFFECT_SLOTS;
        for (size_t k = 0; k < COMPONENTS; k++) {
            double size = sizes[k % SIZES], precision = 4 / (size * size);
            double chance =
                (k < SIZES ? prior.helps : prior.harms) * size_shares[domain][k % SIZES];
            double variance = 1 / (precision + sampler->gram[j * sampler->count + j]);
            sampler->components[j * COMPONENTS + k] =
                (SizeComponent){k < SIZES ? size : -size, precision, variance,
                                log(chance / EFFECT_SLOTS) +
                                    (log(variance * precision) - size * size * precision) / 2};
        }
    }
    sampler->empty = log(fmax(1 - filled, 0.2));
}

static void subtract_effect(Sampler *sampler, size_t choice, double size)
{
    for (size_t j = 0; size != 0 && j < sampler->count; j++)
        sampler->covariances[j] -= size * sampler->gram[choice * sampler->count + j];
}

static double random_normal(Random *random)
{
    return sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
}

static void draw_slot(Sampler *sampler, size_t *choice, double *size, Random *random)
{
    subtract_effect(sampler, *choice, -*size);
    size_t count = sampler->count * COMPONENTS, component = 0;
    double *chances = sampler->chances, most = sampler->empty, total = 0;
    for (size_t i = 0; i < count; i++) {
        const SizeComponent *own = &sampler->components[i];
        double pull = sampler->covariances[i / COMPONENTS] + own->mean * own->precision;
        chances[i] = own->offset + pull * pull * own->variance / 2;
        most = chances[i] > most ? chances[i] : most;
    }
    for (size_t i = 0; i < count; i++) {
        total += chances[i] - most < -14 ? 0 : expf((float)(chances[i] - most));
        chances[i] = total;
    }
    double mark = random_unit(random) * (total + exp(sampler->empty - most));
    while (component < count && chances[component] <= mark)
        component++;
    *size = 0;
    if (component < count) {
        const SizeComponent *own = &sampler->components[component];
        *choice = component / COMPONENTS;
        *size = (sampler->covariances[*choice] + own->mean * own->precision) * own->variance +
                random_normal(random) * sqrt(own->variance);
    }
    subtract_effect(sampler, *choice, *size);
}

static double find_residual_sd(const Sampler *sampler, const Effects *effects)
{
    double total = 1e-9, sum = 0, squares = 0, variance = pow(effects->residual_sd, 2);
    for (size_t i = 0; i < sampler->observations.count; i++) {
        const TimedSelection *seen = &sampler->observations.items[i];
        double rest = seen->gain, share = pow(seen->weight * variance, 2);
        for (size_t slot = 0; slot < EFFECT_SLOTS; slot++)
            rest -= seen->selection->has[effects->choices[slot]] ? effects->sizes[slot] : 0;
        total += share;
        sum += share * rest;
        squares += share * rest * rest;
    }
    return fmax(least_residual_sd, sqrt((squares - sum * sum / total +
                                         prior_observations * pow(prior_residual_sd, 2)) /
                                        (total + prior_observations)));
}

void effects_update(Effects *effects, const FlagSpace *space, const History *history, Domain domain,
                    int draws, Random *random)
{
    Arena arena = {0};
    size_t count = space->count;
    Sampler sampler = {count, .gram = ARENA_NEW(&arena, double, (count * count)),
                       ARENA_NEW(&arena, double, count),
                       ARENA_NEW(&arena, SizeComponent, (count * COMPONENTS)),
                       ARENA_NEW(&arena, double, (count * COMPONENTS))};
    effects->residual_sd = effects->residual_sd > 0 ? effects->residual_sd : prior_residual_sd;
    observe(&arena, &sampler, history, effects->residual_sd);
    sum_observations(&arena, &sampler);
    set_priors(&sampler, space, domain);
    for (size_t slot = 0; slot < EFFECT_SLOTS; slot++)
        subtract_effect(&sampler, effects->choices[slot], effects->sizes[slot]);
    memset(effects->draws, 0, sizeof effects->draws);
    effects->draw_count = draws;
    for (int draw = -WARM_UP; draw < draws; draw++) {
        for (size_t slot = 0; slot < EFFECT_SLOTS; slot++)
            draw_slot(&sampler, &effects->choices[slot], &effects->sizes[slot], random);
        for (size_t slot = 0; draw >= 0 && slot < EFFECT_SLOTS; slot++)
            effects->draws[effects->choices[slot]][draw] += (float)effects->sizes[slot];
    }
    effects->residual_sd = find_residual_sd(&sampler, effects);
    arena_free(&arena);
}

double effects_mean(const Effects *effects, size_t choice)
{
    double sum = 0;
    for (int i = 0; i < effects->draw_count; i++)
        sum += effects->draws[choice][i];
    return sum / effects->draw_count;
}
