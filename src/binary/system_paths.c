#include "binary/system_paths.h"

#include "base/arena.h"

#include <fnmatch.h>

bool path_is_of_system(const char *path)
{
    static const char *const patterns[] = {
        "/lib/*",          "/lib64/*", "/usr/lib*",    "/usr/include/*",  "/usr/local/include/*",
        "*/include/c++/*", "/rustc/*", "/rust/deps/*", "*/rustlib/src/*", "*/.cargo/registry/*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}
