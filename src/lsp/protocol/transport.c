#include "lsp/protocol/transport.h"

#include "base/files/file.h"
#include "records/json.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LENGTH_FIELD "Content-Length:"
#define EDIT_METHOD "didChange\""
#define OPEN_METHOD "didOpen\""
enum { CHUNK = 64 << 10, LONGEST_LENGTH = 18 };

void transport_receive(Transport *transport)
{
    Buffer *received = &transport->received;
    if (transport->taken > 0) {
        Buffer rest = {0};
        buffer_append(&rest, received->bytes + transport->taken, received->size - transport->taken);
        buffer_free(received);
        *received = rest;
        transport->taken = 0;
    }
    char chunk[CHUNK];
    ssize_t count = read(transport->input, chunk, sizeof chunk);
    if (count > 0)
        buffer_append(received, chunk, (size_t)count);
    else if (count == 0 || (errno != EINTR && errno != EAGAIN))
        transport->is_closed = true;
}

static void parse_body(const char *body, size_t size, ReceivedMessage *received)
{
    json_error_t problem;
    received->message = json_loadb(body, size, JSON_ALLOW_NUL | JSON_DECODE_ANY, &problem);
    if (received->message)
        return;
    received->may_be_edit = memmem(body, size, EDIT_METHOD, strlen(EDIT_METHOD));
    received->may_be_opening = memmem(body, size, OPEN_METHOD, strlen(OPEN_METHOD));
    error_set(&received->error, "%sthe message is not JSON: %s",
              received->may_be_opening ? "a file could not be opened: " : "", problem.text);
    if (json_error_code(&problem) == json_error_invalid_utf8)
        error_hint(&received->error, "have the editor open the file in its own encoding");
}

static bool names_length(const char *at, size_t size)
{
    return size >= strlen(LENGTH_FIELD) && strncasecmp(at, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0;
}

/* SIZE_MAX unless the field's value is a number. */
static size_t read_length(const char *value)
{
    value += strspn(value, " \t");
    size_t digits = strspn(value, "0123456789");
    bool is_number = digits > 0 && digits <= LONGEST_LENGTH &&
                     strspn(value + digits + strspn(value + digits, " \t"), "\r\n") > 0;
    return is_number ? strtoull(value, NULL, 10) : SIZE_MAX;
}

/* Returns their size with the blank line, or 0 if that has not come. */
static size_t read_headers(const char *start, size_t size, size_t *length)
{
    *length = SIZE_MAX;
    const char *end = start + (size < LARGEST_HEADERS ? size : LARGEST_HEADERS);
    for (const char *line = start, *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
         line = stop + 1) {
        if (stop - line <= (*line == '\r'))
            return (size_t)(stop + 1 - start);
        if (names_length(line, (size_t)(stop - line)))
            *length = read_length(line + strlen(LENGTH_FIELD));
    }
    return 0;
}

/* Passes over blank lines, and all else that comes before the next message's headers. */
static void skip_garbage(Transport *transport)
{
    const char *bytes = buffer_text(&transport->received);
    size_t size = transport->received.size, left = size - transport->taken;
    size_t dropped = transport->unwanted < left ? transport->unwanted : left;
    transport->unwanted -= dropped;
    transport->taken += dropped;
    while (transport->is_out_of_sync && size - transport->taken >= strlen(LENGTH_FIELD)) {
        transport->is_out_of_sync =
            !names_length(bytes + transport->taken, size - transport->taken);
        transport->taken += transport->is_out_of_sync;
    }
    transport->taken += strspn(bytes + transport->taken, "\r\n");
}

bool transport_next(Transport *transport, ReceivedMessage *received)
{
    skip_garbage(transport);
    size_t left = transport->received.size - transport->taken, length;
    if (left == 0 || transport->is_out_of_sync)
        return false;
    char *start = transport->received.bytes + transport->taken;
    size_t headers = read_headers(start, left, &length);
    *received = (ReceivedMessage){0};
    if (headers == 0 && left < LARGEST_HEADERS)
        return false;
    if (headers == 0 || length == SIZE_MAX) {
        transport->taken++;
        transport->is_out_of_sync = true;
        error_set(&received->error, "the message has no valid Content-Length header");
    } else if (length > LARGEST_MESSAGE) {
        if (left - headers < LARGEST_HEADERS) /* its start tells what it was */
            return false;
        transport->unwanted = headers + length;
        received->may_be_edit = memmem(start, LARGEST_HEADERS, EDIT_METHOD, strlen(EDIT_METHOD));
        error_set(&received->error, "the message is too large: over %d MB", LARGEST_MESSAGE >> 20);
    } else if (length <= left - headers) {
        transport->taken += headers + length;
        parse_body(start + headers, length, received);
    } else {
        return false;
    }
    return true;
}

void transport_send(Transport *transport, json_t *message)
{
    Buffer body = {0}, whole = {0};
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    json_put_line(&body, message);
    buffer_format(&whole, LENGTH_FIELD " %zu\r\n\r\n", body.size - 1);
    buffer_append(&whole, body.bytes, body.size - 1);
    if (!transport->is_closed && !descriptor_write(transport->output, whole.bytes, whole.size))
        transport->is_closed = true;
    buffer_free(&body);
    buffer_free(&whole);
}

void transport_free(Transport *transport)
{
    buffer_free(&transport->received);
}
