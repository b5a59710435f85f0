#include "records/function_names.h"

#include "base/buffer.h"
#include "base/text.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <ctype.h>
#include <demangle.h>
#include <stdlib.h>
#include <string.h>

const char *name_demangle(Arena *arena, const char *symbol)
{
    char *plain = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    const char *name = arena_string(arena, plain ? plain : symbol);
    free(plain);
    return name;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The length of the first of `starts` that `text` begins with, or 0. */
static size_t length_of_start(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return strlen(*starts);
    return 0;
}

/* That of an operator's name, if its signs could be taken for brackets; or else 0. */
static size_t operator_length(const char *text)
{
    static const char *const names[] = {"operator()", "operator<=>", "operator<<=", "operator<<",
                                        "operator<=", "operator<",   "operator>>=", "operator>>",
                                        "operator>=", "operator>",   "operator->*", "operator->",
                                        NULL};
    return length_of_start(text, names);
}

/* The bracket that closes the one at `open`, or else the last character. `*trait` gets Rust's " as
 * " between them, if there is one. */
static const char *find_closing(const char *open, const char **trait)
{
    const char *at = open;
    for (int depth = 0; at[1]; at++) {
        at += operator_length(at) && at[operator_length(at)] ? operator_length(at) : 0;
        depth += (strchr("<([", *at) != NULL) - (strchr(">)]", *at) && at[-1] != '-');
        if (depth == 0 || !at[1])
            break;
        if (trait && depth == 1 && strncmp(at, " as ", strlen(" as ")) == 0)
            *trait = at;
    }
    return at;
}

static void put_without_scopes(Buffer *out, const char *at, const char *end)
{
    for (size_t word = out->size; at < end; at++) {
        if (at[0] == ':' && at[1] == ':') {
            out->size = word;
            at++;
        } else {
            buffer_put_char(out, *at);
            word = is_in_word(*at) ? word : out->size;
        }
    }
}

static const char *skip_parameters(const char *open)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};
    const char *at = find_closing(open, NULL) + 1;
    for (size_t length; (length = length_of_start(at, qualifiers));)
        at += length;
    return at;
}

static void put_short(Buffer *out, const char *at, const char *end, bool keeps_arguments)
{
    static const char *const hidden[] = {"(anonymous namespace)::", "__cxx11::", "__1::", NULL};
    static const char *const arguments[] = {"<", " <", "::<", NULL};
    for (const char *start = at; at < end;) {
        bool starts_word = at == start || !is_in_word(at[-1]);
        size_t length;
        if (starts_word && (length = length_of_start(at, hidden))) {
            at += length;
        } else if (starts_word && (length = operator_length(at))) {
            buffer_append(out, at, length);
            at += length;
        } else if ((length = length_of_start(at, arguments))) {
            const char *open = at + length - 1;
            at = find_closing(open, NULL) + 1;
            if (keeps_arguments)
                put_without_scopes(out, open, at);
        } else if (strncmp(at, "[abi:", strlen("[abi:")) == 0) {
            at = find_closing(at, NULL) + 1;
        } else if (*at == '(' && at > start && !strchr(". ", at[-1])) {
            at = skip_parameters(at);
        } else {
            buffer_put_char(out, *at++);
        }
    }
}

typedef enum { FORM_SHORT, FORM_INSTANCE, FORM_TRAIT, FORM_COUNT } NameForm;

/* Rust's `<Type as Trait>::` goes by the type, or in FORM_TRAIT by the trait. */
static const char *put_implementor(Buffer *out, const char *open, NameForm form)
{
    const char *trait = NULL, *close = find_closing(open, &trait);
    if (trait && form == FORM_TRAIT)
        put_short(out, trait + strlen(" as "), close, false);
    else
        put_short(out, open + strspn(open, "<"), trait ? trait : close, form == FORM_INSTANCE);
    return close + 1;
}

static const char *shorten(Arena *arena, const char *name, NameForm form)
{
    if (!strpbrk(name, "<(:"))
        return arena_string(arena, name);
    Buffer text = {0};
    const char *rest =
        *name == '<' && strstr(name, ">::") ? put_implementor(&text, name, form) : name;
    put_short(&text, rest, name + strlen(name), form == FORM_INSTANCE);
    name = text.size > 0 ? arena_copy(arena, text.bytes, text.size) : arena_string(arena, name);
    buffer_free(&text);
    return name;
}

const char *name_shorten(Arena *arena, const char *name)
{
    return shorten(arena, name, FORM_SHORT);
}

const char *name_shorten_instance(Arena *arena, const char *name)
{
    return shorten(arena, name, FORM_INSTANCE);
}

const char *name_drop_outer_scopes(const char *name)
{
    const char *starts[2] = {name, name};
    for (const char *at = name; *at; at++)
        if (operator_length(at))
            break;
        else if (*at == '<')
            at = find_closing(at, NULL);
        else if (at[0] == ':' && at[1] == ':' && !strchr("{$", at[2]) && at[-1] != '}') {
            starts[0] = starts[1];
            starts[1] = at + 2;
        }
    return starts[0];
}

const char *name_unqualified(Arena *arena, const char *name)
{
    name = name_shorten(arena, name);
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

static bool ends_in_name(const char *whole, const char *name)
{
    size_t length = strlen(whole), wanted = strlen(name);
    if (length < wanted + 2)
        return strcmp(whole, name) == 0;
    const char *end = whole + length - wanted;
    return strcmp(end, name) == 0 && end[-1] == ':' && end[-2] == ':';
}

static bool is_version_for_a_cpu(const char *whole, const char *name)
{
    size_t length = strlen(name);
    return strncmp(whole, "__", 2) == 0 && strncmp(whole + 2, name, length) == 0 &&
           text_matches(whole + 2 + length, "_sse* _ssse* _avx* _evex* _erms _fma*");
}

bool name_matches(const char *whole, const char *wanted)
{
    Arena scratch = {0};
    wanted = *wanted == '_' ? name_demangle(&scratch, wanted) : wanted;
    bool matches = ends_in_name(whole, wanted) || is_version_for_a_cpu(whole, wanted) ||
                   (strcmp(wanted, "memmove") == 0 && is_version_for_a_cpu(whole, "memcpy"));
    for (NameForm form = 0; form < FORM_COUNT && !matches; form++)
        matches = ends_in_name(shorten(&scratch, whole, form), wanted);
    arena_free(&scratch);
    return matches;
}
