/* Follows a window's calls. A library's code counts for the own instruction that called it or
 * jumped to it, however deep it goes, until it returns or calls own code back. */
#include "observe/observer.h"

#include "base/text.h"
#include "pipeline/cpu.h"
#include "records/function_names.h"

#define ALLOCATOR_NAMES                                                                            \
    "malloc calloc realloc free memalign aligned_alloc posix_memalign "                            \
    "operator?new* operator?delete* *__rust_*alloc* *__rdl_*alloc*"

typedef struct {
    uint64_t stack_slot;
    ObservedInstruction *call;   /* that made it; NULL for the outermost */
    ObservedInstruction *caller; /* the own code that its library code counts for, or NULL */
    bool allocates;
    double start, stores_before;
} FollowedCall;

typedef struct {
    Observer *observer;
    FollowedCall *frames, *top;
    double cycles, stores; /* so far */
} CallFollower;

static ObservedCall *call_of(const ObservedRun *run, ObservedInstruction *instruction)
{
    if (!instruction->call)
        instruction->call = ARENA_NEW(run->arena, ObservedCall, 1);
    return instruction->call;
}

static const char *imported_name(const ObservedRun *run, const ObservedInstruction *jump)
{
    if (!op_is_indirect(&jump->op) || !jump->op.is_absolute || jump->op.index != NO_REGISTER)
        return NULL;
    return binary_import(profile_binary(run->profile, jump->site->object),
                         (uint64_t)jump->op.displacement);
}

/* The loader's name for it comes first. It is `strlen`, where the code that runs may have no name,
 * or one such as `__strlen_avx2`. */
static void name_call(const ObservedRun *run, ObservedInstruction *from,
                      const ObservedInstruction *entry)
{
    ObservedCall *call = call_of(run, from);
    if (call->name)
        return;
    const char *name = imported_name(run, from);
    if (!name)
        name = imported_name(run, observed_past_nop(entry));
    call->name =
        name_shorten(run->arena, name_demangle(run->arena, name ? name : entry->holder->name));
    call->is_allocator = text_matches(call->name, ALLOCATOR_NAMES);
}

static bool is_allocator(const ObservedRun *run, const ProfileFunction *function)
{
    ObservedFunction *observed = observed_function(run, function);
    if (!observed->is_classified)
        observed->is_allocator = !function->is_own && text_matches(function->name, ALLOCATOR_NAMES);
    observed->is_classified = true;
    return observed->is_allocator;
}

static void push_call(CallFollower *follower, uint64_t stack_slot, ObservedInstruction *call)
{
    FollowedCall *outer = follower->top++;
    *follower->top = (FollowedCall){
        stack_slot,
        call,
        call->own ? call : outer->caller,
        !call->own && (outer->allocates || is_allocator(follower->observer->run, call->holder)),
        follower->cycles,
        follower->stores};
}

static void pop_calls(CallFollower *follower, uint64_t stack_slot)
{
    for (; follower->top > follower->frames && follower->top->stack_slot <= stack_slot;
         follower->top--) {
        ObservedCall *call = call_of(follower->observer->run, follower->top->call);
        call->cycles += follower->cycles - follower->top->start;
        call->stores += follower->stores - follower->top->stores_before;
    }
}

/* An own callee may have left by a jump that the window does not show, so its library code counts
 * for nobody. */
static void open_frames(CallFollower *follower)
{
    const Observer *observer = follower->observer;
    const KeptWindow *window = observer->window;
    for (const KeptFrame *frame = window->frames.items;
         frame < window->frames.items + window->frames.count; frame++) {
        ObservedInstruction *call =
            observer_block(observer, frame->caller)[frame->caller->shape.instruction_count - 1];
        const ObservedInstruction *entry =
            frame->callee ? observer_block(observer, frame->callee)[0] : NULL;
        push_call(follower, frame->stack_slot, call);
        if (!entry || entry->holder->is_own)
            follower->top->caller = NULL;
        else if (call->own)
            name_call(observer->run, call, entry);
    }
}

static bool has_own_code(ObservedInstruction *const *instructions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (instructions[i]->own)
            return true;
    return false;
}

static PassRole follow_library(CallFollower *follower, const KeptPass *pass,
                               const ObservedInstruction *before, double cycles)
{
    ObservedRun *run = follower->observer->run;
    FollowedCall *top = follower->top;
    const ObservedInstruction *entry = observer_block(follower->observer, pass->block)[0];
    PassRole role = {top->caller, .opens_call = before && before == top->caller};
    if (role.opens_call)
        name_call(run, top->caller, entry);
    ObservedCall *call = top->caller ? call_of(run, top->caller) : &(ObservedCall){0};
    role.allocates = top->allocates || call->is_allocator || is_allocator(run, entry->holder);
    role.opens_allocator = role.allocates && !top->allocates;
    top->allocates = role.allocates;
    double weight = pass->counts ? follower->observer->window->scale : 0;
    call->library_cycles += cycles;
    call->library_instructions += weight * pass->instructions;
    call->allocator_cycles += role.allocates ? cycles : 0;
    run->allocator_cycles += role.allocates ? cycles : 0;
    return role;
}

PassRole *observe_calls(Observer *observer)
{
    const KeptWindow *window = observer->window;
    PassRole *roles = ARENA_NEW(observer->run->arena, PassRole, window->passes.count);
    FollowedCall *frames = ARENA_NEW(&observer->scratch, FollowedCall,
                                     1 + window->frames.count + window->passes.count);
    CallFollower follower = {observer, frames, frames};
    open_frames(&follower);
    ObservedInstruction *last = NULL;
    for (size_t i = 0; i < window->passes.count; i++) {
        const KeptPass *pass = &window->passes.items[i];
        ObservedInstruction **instructions = observer_block(observer, pass->block);
        double cycles =
            pass->counts * window->scale * pass->time / cpu_issue_width(observer->run->cpu);
        if (!has_own_code(instructions, pass->instructions))
            roles[i] = follow_library(&follower, pass, last, cycles);
        roles[i].depth = (int16_t)(follower.top - frames);
        follower.cycles += cycles;
        last = instructions[pass->instructions - 1];
        for (size_t j = 0; j < pass->instructions; j++)
            follower.stores +=
                instructions[j]->op.stores && instructions[j]->op.base != RSP ? window->scale : 0;
        if (last->holder->is_own) {
            follower.top->caller = last;
            follower.top->allocates = false;
        }
        if (pass->stack_slot)
            pop_calls(&follower, pass->stack_slot);
        if (pass->stack_slot && pass->block->ends_in_call)
            push_call(&follower, pass->stack_slot, last);
    }
    pop_calls(&follower, UINT64_MAX);
    return roles;
}
