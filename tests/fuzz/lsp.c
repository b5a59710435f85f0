/* What an editor sends, with a server that starts no compiler. A line of the input that starts with
 * a brace gets its header, and any other is sent as it is. ROOT stands for the scratch folder. */
#include "base/buffer.h"
#include "base/files/resource.h"
#include "fuzz.h"
#include "lsp/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Seeds are written with ' for ". */
#define CALL(method, params) "{'id':1,'method':'" method "','params':{" params "}}\n"
#define NOTE(method, params) "{'method':'" method "','params':{" params "}}\n"
#define FILE_URI "'file://ROOT/a%20b.c'"
#define DOCUMENT "'textDocument':{'uri':" FILE_URI ",'version':2}"
#define RANGE "'range':{'start':{'line':1,'character':3},'end':{'line':2,'character':1}}"
#define COMMAND(name, more)                                                                        \
    CALL("workspace/executeCommand",                                                               \
         "'command':'perfcast." name "','arguments':[" FILE_URI more "]")
#define CAN "{'dynamicRegistration':true,'refreshSupport':true}"

static const char *root, *reports;

static const char *const capabilities[] = {
    "", "'general':{'positionEncodings':['utf-8']},'window':{'showDocument':{'support':true}},"
        "'workspace':{'configuration':true,'codeLens':" CAN ",'inlayHint':" CAN
        ",'didChangeConfiguration':" CAN "},'textDocument':{'inlayHint':" CAN
        ",'hover':{'contentFormat':['markdown']},'codeAction':{'codeActionLiteralSupport':{}}}"};

static const char *const conversations[] = {
    NOTE("textDocument/didChange",
         DOCUMENT ",'contentChanges':[{" RANGE ",'text':'\\u00e9\\r'},{" RANGE ",'text':'\\n'}]")
        CALL("textDocument/codeLens", DOCUMENT) CALL("textDocument/inlayHint", DOCUMENT "," RANGE),
    CALL("textDocument/hover", DOCUMENT ",'position':{'line':0,'character':4}")
        CALL("textDocument/hover", DOCUMENT ",'position':{'line':1,'character':2}")
            CALL("textDocument/codeAction", DOCUMENT "," RANGE ",'context':{'only':['source']}"),
    CALL("codeLens/resolve", RANGE ",'data':[" FILE_URI ",'00ff']")
        COMMAND("show", ",0,{'quiet':true}") COMMAND("analyze", "") COMMAND("flags", "")
            NOTE("$/cancelRequest", "'id':1"),
    COMMAND("report", "") NOTE("textDocument/didClose", DOCUMENT),
    "{'id':2,'result':[{'level':'O0','delay':5}]}\n" NOTE(
        "workspace/didChangeConfiguration",
        "'settings':{'perfcast':{'compilerArguments':['-DN'],'compileCommands':'.','compile':false,"
        "'workload':'hpc','model':'.perfcast/forecast.model'}}")
        NOTE("workspace/didChangeWorkspaceFolders",
             "'event':{'added':[{'uri':'file://ROOT/b'}],'removed':[{'uri':'file://ROOT/c'}]}")
            NOTE("workspace/didChangeWatchedFiles", "") CALL("textDocument/codeLens", DOCUMENT),
    "Content-Type: text\r\nContent-Length: 30\r\n\r\n['didChange', '\\ud83d', '\xff'  }\n" NOTE(
        "textDocument/didSave", DOCUMENT ",'text':'int g() {}'")
        NOTE("textDocument/didChange", DOCUMENT ",'contentChanges':[{'text':'int h() {}'}]"),
};

static const char frame[] =
    CALL("initialize", "'rootUri':'file://ROOT','initializationOptions':{'inlayHints':true},"
                       "'capabilities':{%s}") NOTE("initialized", "")
        NOTE("textDocument/didOpen",
             "'textDocument':{'uri':'%s','version':1,'text':'int f(int *v) { // \\ud83d\\ude00\\r"
             "\\n  while (*v) v++;\\n}\\n#if 0\\nint g() {}\\n#endif'}") "%s" CALL("shutdown", "")
            NOTE("exit", "");

static void sow(Seeds *seeds)
{
    Arena *arena = test_arena();
    root = scratch_path("editor");
    reports = scratch_path("cache");
    setenv("XDG_CACHE_HOME", reports, 1);
    scratch_file("editor/a b.c", "");
    scratch_file("editor/compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"a b.c\", \"command\": \"cc -O2\"}]");
    fuzz_small_model(scratch_file("editor/.perfcast/forecast.model", ""), false);
    /* Loading the shipped model would take most of the time, so a small one stands in. */
    fuzz_small_model(scratch_file("lib/perfcast/forecast.model", ""), false);
    resource_set_library(scratch_file("lib/anchor", ""));
    for (size_t i = 0; i < COUNT_OF(capabilities) * COUNT_OF(conversations); i++) {
        char *text = arena_format(arena, frame, capabilities[i % COUNT_OF(capabilities)],
                                  "file://ROOT/a%20b.c", conversations[i / COUNT_OF(capabilities)]);
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        seed_text(seeds, text);
    }
}

static void put_line(Arena *arena, Buffer *stream, const char *line, size_t size)
{
    if (*line != '{') {
        buffer_append(stream, line, size);
        return;
    }
    StringList parts = fuzz_split(arena, arena_copy(arena, line, size), "ROOT");
    Buffer body = {0};
    for (size_t i = 0; i < parts.count; i++)
        buffer_format(&body, "%s%s", i ? root : "", parts.items[i]);
    buffer_format(stream, "Content-Length: %zu\r\n\r\n%s", body.size, body.bytes);
    buffer_free(&body);
}

static int frame_lines(Arena *arena, Bytes input)
{
    Buffer stream = {0};
    for (size_t at = 0, size; at < input.size; at += size) {
        const char *line = input.bytes + at, *end = memchr(line, '\n', input.size - at);
        size = end ? (size_t)(end + 1 - line) : input.size - at;
        put_line(arena, &stream, line, size);
    }
    int file = memfd_create("requests", MFD_CLOEXEC);
    REQUIRE(pwrite(file, buffer_text(&stream), stream.size, 0) == (ssize_t)stream.size, "no room");
    buffer_free(&stream);
    return file;
}

/* All that the server says is framed, and is a call or an answer. */
static void check_answers(Arena *arena, int file)
{
    Error error;
    Bytes said;
    lseek(file, 0, SEEK_SET);
    assert_ok(file_read_descriptor(arena, file, "answers", SIZE_MAX, &said, &error), &error);
    for (char *at = said.bytes; at < said.bytes + said.size;) {
        size_t size = strtoul(at + strlen("Content-Length:"), &at, 10);
        at += strlen("\r\n\r\n");
        json_t *message = json_loadb(at, size, JSON_ALLOW_NUL, NULL);
        bool has_outcome =
            !json_object_get(message, "result") != !json_object_get(message, "error");
        bool is_valid = json_object_get(message, "id") && has_outcome;
        is_valid ^= json_is_string(json_object_get(message, "method"));
        json_decref(message);
        REQUIRE(is_valid, "the server said: %.*s", (int)size, at);
        at += size;
    }
}

static bool run(Arena *arena, Bytes input)
{
    int requests = frame_lines(arena, input), answers = memfd_create("answers", MFD_CLOEXEC);
    bool was_shut_down = server_run(requests, answers, (ServerOptions){.is_source_only = true});
    check_answers(arena, answers);
    close(requests);
    close(answers);
    folder_remove(reports, &(Error){0});
    return was_shut_down;
}

const FuzzTarget fuzz_lsp = {
    "lsp", sow, run,
    "Content-Length: |Content-Length: 99999999\r\n\r\n|\r\n\r\n|\\u0000|\\ud800|\\udc00|\\r|\\n|\r|"
    "\xf0\x9f\x98\x80|\xef\xbb\xbf|\xc3|untitled:a|file:///|file://localhost|%00|%2f|/..|ROOT|"
    "initialize|shutdown|exit|textDocument/didOpen|textDocument/didClose|quickfix|plaintext|auto|"
    "\"id\":null,|\"error\":{},|\"rangeLength\":1,|\"workspaceFolders\":[{}],|\"codeLens\":false,|"
    "#include \"a b.c\"\n|// perfcast: ignore\n|for (;;)|}|{|/*"};
