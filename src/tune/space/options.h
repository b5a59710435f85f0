/* The tables of what the tuner may add to -O3. */
#pragma once

#include "flags/space.h"

/* A placeholder for the flags that name a profile, whose path is known only when it is made. */
#define PROFILE_FLAG "-fprofile-use"
/* Journals store these bits. NEEDS_ALL is for what takes more than a line of flags. */
enum { NEEDS_PROFILE = 4, NEEDS_ALL = 16, MOST_CHOICES = 6 };
#define LINKED_WITH(library) "-Wl,--push-state,--no-as-needed,-l:" library ",--pop-state"

/* A profile matches only if the compiler's early passes treat the code as they did when it was
 * made. */
typedef enum {
    PROFILE_UNAFFECTED,  /* any profile serves */
    PROFILE_INVALIDATED, /* so the option is not used in profile-guided builds */
    PROFILE_OF_ITS_OWN,  /* it invalidates a profile too, but is worth making a new one */
} ProfileEffect;

/* A build has at most one of an option's choices. */
typedef struct {
    const char *choices[MOST_CHOICES];
    const char *with; /* a prefix of an earlier flag that it depends on; or NULL */
    unsigned needs;   /* the NEEDS_ bits that the user must allow */
    unsigned unless;  /* the NEEDS_ bits under which another row replaces this one */
    ProfileEffect profile;
    bool is_lever; /* it is tried by itself, and never proposed among other flags */
} OptionRow;

/* The rows that both compilers' tables start with. */
// clang-format off
#define COMMON_OPTIONS                                                                             \
    {{NATIVE_FLAGS}, .needs = NEEDS_NATIVE, .unless = NEEDS_UNSAFE_MATH, .profile = PROFILE_OF_ITS_OWN},  \
    {{"-march=native"}, .needs = NEEDS_NATIVE | NEEDS_UNSAFE_MATH, .profile = PROFILE_OF_ITS_OWN},        \
    {{"-mprefer-vector-width=128", "-mprefer-vector-width=512"}, .with = "-march=native",          \
     .needs = NEEDS_NATIVE}
// clang-format on

typedef struct {
    const OptionRow *rows;
    size_t count;
} OptionTable;

/* The first of `shared_options` chooses -O2 in place of -O3. */
extern const OptionTable shared_options, gcc_options, clang_options;

/* The prior probabilities that a choice makes a program noticeably faster, and slower. */
typedef struct {
    float helps, harms;
} Prior;

Prior prior_of_choice(const char *flags, Domain domain);
