/* The kernel's costs for a CPU on which they were not timed. They are those of a Zen 1 virtual
 * machine, by `perfcast doctor --calibrate`, except that `fork` is an estimate. */
#pragma once

#define USUAL_KERNEL                                                                               \
    {                                                                                              \
        .call = 340, .path_call = 3000, .map_call = 2900, .read_call = 760, .write_call = 3900,    \
        .send_call = 0, .read_kilobyte = 250, .write_kilobyte = 720, .send_kilobyte = 360,         \
        .thread = 58000, .fork = 700000, .exec = 630000, .fault = 4300, .file_fault = 16000,       \
        .huge_fault = 690000                                                                       \
    }
