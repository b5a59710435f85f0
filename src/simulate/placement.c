/* The program's functions are laid end to end, in the order in which they first run. So the order
 * of the link, the names and the code that never runs make no difference. Code that has no symbols
 * keeps its place within its file. So do the system's libraries, which no build of the program
 * changes, and whose routines are aligned by hand. */
#include "simulate/placement.h"

#include "pipeline/cpu.h"

/* Valgrind puts all of a program's data lower. */
static const uint64_t first_address = UINT64_C(1) << 38, room_for_file = UINT64_C(1) << 28;

static uint64_t start_of(Placement *placement, uint32_t object, uint64_t offset, uint64_t fresh)
{
    uint64_t key[] = {object, offset};
    return *map_slot(placement->arena, &placement->starts, key, sizeof key, fresh);
}

static uint64_t place_function(Placement *placement, uint32_t object, CodeExtent extent)
{
    uint64_t fresh = first_address + placement->function_bytes;
    uint64_t start = start_of(placement, object, extent.offset, fresh);
    uint64_t room = extent.size + (PLACEMENT_COUNT - 1) * PLACEMENT_STEP;
    if (start == fresh)
        placement->function_bytes += (room + LINE_SIZE - 1) / LINE_SIZE * LINE_SIZE;
    return start;
}

static uint64_t place_file(Placement *placement, uint32_t object)
{
    uint64_t fresh = first_address + (placement->file_count + 1) * room_for_file;
    uint64_t start = start_of(placement, object, UINT64_MAX, fresh);
    placement->file_count += start == fresh;
    return start;
}

PlacedCode placement_find(Placement *placement, const InstructionProfile *site, uint64_t address)
{
    const char *path = placement->profile->objects.items[site->object].path;
    if (!*path)
        return (PlacedCode){address, false};
    bool is_own = !path_is_of_system(path);
    CodeExtent extent = {0};
    if (is_own)
        extent = binary_extent(profile_binary(placement->profile, site->object), site->offset);
    return (PlacedCode){extent.size > 0 ? place_function(placement, site->object, extent) +
                                              (site->offset - extent.offset)
                                        : place_file(placement, site->object) + site->offset,
                        is_own};
}
