/* Digests of bytes: quick ones for identities and tables, and SHA-256 for checksums. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* 64-bit FNV-1a. Start from HASH_START, or from an earlier result to continue it. Stored files
 * hold these values, so the function never changes. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* Takes eight bytes at a time. It is for tables in memory, and is never stored. */
uint64_t hash_quickly(const void *bytes, size_t size);

enum { SHA256_HEX_LENGTH = 64 };

typedef struct {
    char hex[SHA256_HEX_LENGTH + 1];
} Sha256;

Sha256 hash_sha256(const void *bytes, size_t size);
