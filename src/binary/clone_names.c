#include "binary/clone_names.h"

#include "base/arena.h"

#include <string.h>

size_t clone_symbol_length(const char *symbol)
{
    const char *hash = strncmp(symbol, "_ZN", 3) == 0 ? strstr(symbol, "17h") : NULL;
    const char *rest = hash ? hash : symbol + 1;
    return (size_t)(rest - symbol) + strcspn(rest, ".@");
}

size_t clone_printed_length(const char *name)
{
    static const char *const marks[] = {".isra",     ".constprop",  ".part", ".cold",
                                        ".lto_priv", ".localalias", ".llvm", ".specialized",
                                        ".__uniq",   " [clone "};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = strstr(name, marks[i]);
        if (mark && mark > name && (size_t)(mark - name) < length &&
            strchr(".( ", mark[strlen(marks[i])]))
            length = (size_t)(mark - name);
    }
    return length;
}
