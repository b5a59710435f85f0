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

/* The first row is the other level. */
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
