/* An ELF file, as `graph` reads it, as a compiler's output, and as a program that is measured. */
#include "binary/identity.h"
#include "binary/object.h"
#include "flags/paper.h"
#include "fuzz.h"
#include "report/graphs/cfg_view.h"

#include <fcntl.h>
#include <unistd.h>

enum { PLACES_TRIED = 16 };

static void sow(Seeds *seeds)
{
    need_x86_64();
    Run built = run_shell(
        "cp '" PROJECT_ROOT "/tests/fuzz/data/shapes.c' s.c && mkdir elf && "
        "gcc -c -O2 -g s.c -o elf/a && gcc -c -O0 -gdwarf-4 -fno-pic s.c -o elf/b && "
        "clang -c -O1 -g -fPIC s.c -o c.o && cp c.o elf/c && "
        "link='ld -shared -z noseparate-code -z norelro -z max-page-size=64 --build-id c.o' && "
        "$link -o elf/d && $link -s -o elf/e && "
        "objcopy --strip-debug --add-gnu-debuglink=elf/d elf/d elf/f");
    REQUIRE(built.status == 0, "%s", built.err);
    seed_files(seeds, scratch_path("elf/*"));
}

static void check_function(const Cfg *cfg, const CfgFunction *function)
{
    size_t blocks = function->blocks.count;
    REQUIRE(blocks > 0 && function->order.count == blocks, "%s has stray blocks", function->name);
    for (size_t i = 0; i < function->edges.count; i++)
        REQUIRE(function->edges.items[i].from < blocks && function->edges.items[i].to < blocks,
                "an edge leaves %s", function->name);
    for (size_t i = 0; i < function->calls.count; i++) {
        uint32_t callee = function->calls.items[i].function;
        REQUIRE(callee == CFG_NONE || callee < cfg->functions.count, "a call leads nowhere");
    }
}

static bool read_graph(Arena *arena, Bytes input)
{
    Cfg cfg;
    Error error = {0};
    if (!fuzz_outcome(cfg_build(arena, "input", input, &cfg, &error), &error))
        return false;
    for (size_t i = 0; i < cfg.functions.count; i++)
        check_function(&cfg, &cfg.functions.items[i]);
    paper_graph(arena, &cfg);
    Buffer out = {0};
    cfg_view(&out, (const char *[]){"dot", "json", "text"}[input.size % 3], "input", &cfg, NULL);
    buffer_free(&out);
    return true;
}

static void use_object(Arena *arena, const Object *object)
{
    for (size_t i = 0; i < object->cfg.functions.count && i < PLACES_TRIED; i++) {
        const CfgFunction *function = &object->cfg.functions.items[i];
        for (size_t k = 0; k < function->blocks.count && k < PLACES_TRIED; k++)
            object_locate(object, function->blocks.items[k].address);
        const Signature *signature = types_signature(object->types, function->name);
        for (size_t k = 0; signature && k < signature->parameters.count; k++) {
            const Type *type = signature->parameters.items[k].type;
            type_leaf(arena, type->kind == TYPE_POINTER ? type->target : type, 12);
        }
    }
    for (size_t i = 0; i < object->image.data.count && i < PLACES_TRIED; i++) {
        const DataSymbol *symbol = &object->image.data.items[i];
        image_data_near(&object->image, symbol->address - 8);
        type_leaf(arena, types_variable(object->types, symbol->address, symbol->name).type, 44);
    }
}

static void read_places(const char *path, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    Binary *binary = binary_open(descriptor);
    binary_is_foreign(binary);
    for (size_t offset = 0; offset < size; offset += 48) {
        REQUIRE(binary_locate(binary, offset).count >= 1, "code is in no place");
        binary_function(binary, offset);
    }
    binary_close(binary);
    close(descriptor);
}

static bool run(Arena *arena, Bytes input)
{
    const char *path = fuzz_file(arena, "input", input);
    Object object;
    Error error = {0};
    if (fuzz_outcome(object_open(arena, path, &object, &error), &error))
        use_object(arena, &object);
    object_close(&object);
    read_places(path, input.size);
    identity_read(arena, path, &(Identity){0});
    return read_graph(arena, input);
}

const FuzzTarget fuzz_binary = {
    "binary", sow, run,
    ".plt|.eh_frame|.data.rel.ro|.cold|.comment|.debug_info|.gnu_debuglink|abort|exit|main|zPLR|"
    "\xff\xe0|\xff\x24\xc5|\xff\x25|\x48\x63\x04\x82|\x48\x01\xd0|\x83\xf8\x05\x77|\x0f\xb6\xc0|"
    "\x48\x8d\x15|\xf3\x0f\x1e\xfa|\xeb\xfe|\x75\xf0|\xe8|\xe9|\xc3|\x0f\x0b|\xc5\xfc\x58"};
