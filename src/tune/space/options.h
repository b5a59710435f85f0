/* The tables of what the tuner may add to -O3. */
#pragma once

#include "flags/space.h"

/* Stands for the flags that name a profile, whose place is known only when it is made. */
#define PROFILE_FLAG "-fprofile-use"
enum { NEEDS_PROFILE = 4, MOST_CHOICES = 6 };

/* A profile fits only code that the compiler's early passes left as it was. */
typedef enum {
    PROFILE_UNAFFECTED,  /* any profile serves */
    PROFILE_INVALIDATED, /* so it is left alone in a profile-guided build */
    PROFILE_OF_ITS_OWN,  /* as early, but worth a profile of its own */
} ProfileEffect;

/* A build has at most one of an option's choices. */
typedef struct {
    const char *choices[MOST_CHOICES];
    const char *with; /* it matters only beside an earlier flag that starts so; or NULL */
    unsigned needs;   /* the NEEDS_ bits that the user must give */
    unsigned unless;  /* and those that put another row in its place */
    ProfileEffect profile;
} OptionRow;

/* The rows that every table starts with. The first is the other level. */
// clang-format off
#define COMMON_OPTIONS                                                                             \
    {{"-O2"}, .profile = PROFILE_OF_ITS_OWN},                                                             \
    {{PROFILE_FLAG}, .needs = NEEDS_PROFILE},                                                      \
    {{NATIVE_FLAGS}, .needs = NEEDS_NATIVE, .unless = NEEDS_UNSAFE_MATH, .profile = PROFILE_OF_ITS_OWN},  \
    {{"-march=native"}, .needs = NEEDS_NATIVE | NEEDS_UNSAFE_MATH, .profile = PROFILE_OF_ITS_OWN},        \
    {{"-mprefer-vector-width=128", "-mprefer-vector-width=512"}, .with = "-march=native",          \
     .needs = NEEDS_NATIVE}
// clang-format on

typedef struct {
    const OptionRow *rows;
    size_t count;
} OptionTable;

extern const OptionTable gcc_options, clang_options;

/* How likely a choice is to make a program noticeably faster, and slower. */
typedef struct {
    float helps, harms;
} Prior;

Prior prior_of_choice(const char *flags, Domain domain);
