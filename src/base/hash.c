#include "base/hash.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
    return hash;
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
