/* What `measure` and `diff --run` share: the options that say how a run is made. */
#pragma once

#include "cli/command.h"
#include "profile/request.h"

/* Entries of an Option table, which fill the MeasureRequest at `request`. */
// clang-format off
#define STEADY_OPTIONS(request)                                                                    \
    {"--env", "NAME[=VALUE]", "give a steady run this variable too",                               \
     .list = &(request)->variables},                                                               \
    {"--unseeded", NULL, "give a steady run the real clock and random bytes",                      \
     .flag = &(request)->is_unseeded}

#define SAMPLE_OPTIONS(request)                                                                    \
    {"--density", "N", "simulate a sample that is N times as dense",                               \
     .integer = &(request)->density, .least = 1, .most = 64},                                      \
    {"--full", NULL, "simulate every instruction, not a sample", .flag = &(request)->full},        \
    {"--normal-status", "N", "an exit status that is no failure, besides 0",                       \
     .integer = &(request)->normal_status, .least = 0, .most = 255}
// clang-format on
