/* Turns a path into a file name by replacing its slashes. */
#include <stddef.h>
#include <string.h>

#ifndef AFTER
int flatten_path(const char *path, char *name)
{
    int replaced = 0;
    size_t i;
    for (i = 0; i < strlen(path); i++) { /* STALL retiring */
        int is_slash = path[i] == '/';
        name[i] = (char)(is_slash ? '_' : path[i]);
        replaced += is_slash;
    }
    name[i] = '\0';
    return replaced;
}
#else
int flatten_path(const char *path, char *name)
{
    int replaced = 0;
    size_t length = strlen(path);
    for (size_t i = 0; i < length; i++) {
        int is_slash = path[i] == '/';
        name[i] = (char)(is_slash ? '_' : path[i]);
        replaced += is_slash;
    }
    name[length] = '\0';
    return replaced;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 900 };
static char path[N + 1], name[N + 1];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        path[i] = "abcdefghijklmno/"[draw(16)];
}
double run(void)
{
    double sum = 0;
    for (int i = 0; i < 1000; i++)
        sum += flatten_path(path, name);
    return sum;
}
#endif
