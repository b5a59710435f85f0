/* Looks up the users of many session tokens in a hash table. */
#include <stddef.h>
#include <stdint.h>

struct session {
    uint64_t token;
    uint32_t user;
    struct session *chain;
};
struct slot {
    uint64_t token;
    uint32_t user;
};

static size_t hash_token(uint64_t token, int bits)
{
    return (token * 0x9e3779b97f4a7c15U) >> (64 - bits);
}

#ifndef AFTER
void resolve_users(struct session *const *buckets, int bits, const uint64_t *tokens, size_t count,
                   uint32_t *users)
{
    for (size_t i = 0; i < count; i++) {
        const struct session *s = buckets[hash_token(tokens[i], bits)];
        while (s && s->token != tokens[i]) /* STALL back_end */
            s = s->chain;                  /* STALL back_end */
        users[i] = s ? s->user : 0;
    }
}
#else
void resolve_users(const struct slot *slots, int bits, const uint64_t *tokens, size_t count,
                   uint32_t *users)
{
    size_t mask = ((size_t)1 << bits) - 1;
    for (size_t i = 0; i < count; i++) {
        size_t at = hash_token(tokens[i], bits);
        while (slots[at].token && slots[at].token != tokens[i])
            at = (at + 1) & mask;
        users[i] = slots[at].user;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000000, Q = 60000, CHAIN_BITS = 17, SLOT_BITS = 21 };
static struct session nodes[N], *buckets[1 << CHAIN_BITS];
static struct slot slots[1 << SLOT_BITS];
static uint64_t tokens[Q];
static uint32_t users[Q];
void prepare(void)
{
    for (uint32_t i = 0; i < N; i++) {
        uint64_t token = (uint64_t)draw(1U << 31) << 32 | (i + 1);
        size_t b = hash_token(token, CHAIN_BITS), at = hash_token(token, SLOT_BITS);
        nodes[i] = (struct session){token, i, buckets[b]};
        buckets[b] = &nodes[i];
        while (slots[at].token)
            at = (at + 1) % (1 << SLOT_BITS);
        slots[at] = (struct slot){token, i};
    }
    for (int i = 0; i < Q; i++)
        tokens[i] = nodes[draw(N)].token;
}
double run(void)
{
#ifndef AFTER
    resolve_users(buckets, CHAIN_BITS, tokens, Q, users);
#else
    resolve_users(slots, SLOT_BITS, tokens, Q, users);
#endif
    return (double)users[1] + users[Q - 1];
}
#endif
