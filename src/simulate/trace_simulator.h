/* Runs one process's passes through a simulator, and adds what they cost to the profile. It trusts
 * its arguments, which the replay has checked. */
#pragma once

#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "simulate/trace_format.h"

typedef struct Player Player;

typedef struct {
    BlockShape shape; /* what it points to outlives the player */
    size_t object;    /* the profile's */
    uint64_t offset;
    const StreamExit *exits;
    size_t exit_count;
    BlockEnding ending;
} SentBlock;

/* `focus` names the one function to measure, or is NULL. */
Player *player_create(const Cpu *cpu, const char *focus, Profile *profile);
/* Returns the block's FocusRoles. */
int player_add_block(Player *player, const SentBlock *sent);
void player_run(Player *player, const StreamRuns *head, const uint32_t *marks,
                const uint64_t *addresses);
void player_touch(Player *player, const uint64_t *addresses, size_t count);
void player_count(Player *player, const StreamCount *count);
void player_set_frames(Player *player, const StreamFrame *frames, size_t count);
/* Adds what is left to the profile, and frees the player. */
void player_finish(Player *player);
