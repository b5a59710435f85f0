#include "base/environment.h"

#include <stdlib.h>

bool environment_number(const char *name, long usual, long least, long most, long *value,
                        Error *error)
{
    const char *setting = getenv(name);
    char *end = NULL;
    *value = setting && *setting ? strtol(setting, &end, 10) : usual;
    return ((!end || !*end) && *value >= least && *value <= most) ||
           error_set(error, "$%s is '%s', not a number from %ld to %ld", name, setting, least,
                     most);
}
