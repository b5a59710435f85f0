/* The tables of what the tuner may add to -O3. */
#pragma once

#include "flags/space.h"

/* Stands for the flags that name a profile, whose place is known only when it is made. */
#define PROFILE_FLAG "-fprofile-use"
enum { NEEDS_PROFILE = 4, MOST_CHOICES = 6 };

/* A profile fits only code that the compiler's early passes left as it was. */
typedef enum {
    REACH_LATE,    /* any profile serves */
    REACH_EARLY,   /* so it is left alone in a profile-guided build */
    REACH_PROFILE, /* as early, but worth a profile of its own */
} Reach;

/* A build has at most one of an option's choices. */
typedef struct {
    const char *choices[MOST_CHOICES];
    const char *with; /* it matters only beside an earlier flag that starts so; or NULL */
    unsigned leave;   /* the NEEDS_ bits that the user must give */
    unsigned unless;  /* and those that put another row in its place */
    Reach reach;
} OptionRow;

/* The rows that every table starts with. The first is the other level. */
// clang-format off
#define COMMON_OPTIONS                                                                             \
    {{"-O2"}, .reach = REACH_PROFILE},                                                             \
    {{PROFILE_FLAG}, .leave = NEEDS_PROFILE},                                                      \
    {{NATIVE_FLAGS}, .leave = NEEDS_NATIVE, .unless = NEEDS_UNSAFE_MATH, .reach = REACH_PROFILE},  \
    {{"-march=native"}, .leave = NEEDS_NATIVE | NEEDS_UNSAFE_MATH, .reach = REACH_PROFILE},        \
    {{"-mprefer-vector-width=128", "-mprefer-vector-width=512"}, .with = "-march=native",          \
     .leave = NEEDS_NATIVE}
// clang-format on

typedef struct {
    const OptionRow *rows;
    size_t count;
} OptionTable;

extern const OptionTable gcc_options, clang_options;

/* How likely a choice is to make a program noticeably faster, and slower. */
typedef struct {
    float helps, harms;
} Odds;

Odds choice_odds(const char *flags, Domain domain);
