#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t stir(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t load(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

/* The last load overlaps the one before it, so that no loop is needed for the odd bytes. */
uint64_t hash_quickly(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = size, last = 0;
    for (size_t i = 0; i + 8 < size; i += 8)
        hash = stir(hash, load(at + i, 8));
    if (size >= 8)
        last = load(at + size - 8, 8);
    else if (size >= 4)
        last = load(at, 4) << 32 | load(at + size - 4, 4);
    else if (size > 0)
        last = (uint64_t)at[0] << 24 | (uint64_t)at[size / 2] << 16 | (uint64_t)at[size - 1] << 8;
    return stir(stir(hash, last), 0);
}

Sha256 hash_sha256(const void *bytes, size_t size)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, size, bytes);
#if NETTLE_VERSION_MAJOR < 4
    sha256_digest(&context, sizeof digest, digest);
#else
    sha256_digest(&context, digest);
#endif
    Sha256 sum = {0};
    base16_encode_update(sum.hex, sizeof digest, digest);
    return sum;
}
