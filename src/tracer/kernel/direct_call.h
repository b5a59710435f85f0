/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tools have no C library, and Valgrind offers them only some of the system calls. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

/* Returns -errno on failure. Arguments that are left out are 0. */
#define KERNEL_CALL(...) kernel_call((const Word[7]){__VA_ARGS__})

static inline Word kernel_call(const Word words[7])
{
    Word result = words[0];
    register Word r10 __asm__("r10") = words[4], r8 __asm__("r8") = words[5],
                      r9 __asm__("r9") = words[6];
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(words[1]), "S"(words[2]), "d"(words[3]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}
