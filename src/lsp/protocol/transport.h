/* The protocol's framing: headers, a blank line, and that many bytes of JSON. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

enum { LARGEST_MESSAGE = 64 << 20, LARGEST_HEADERS = 8 << 10 };

/* Zeroed is ready, once it has its descriptors. */
typedef struct {
    int input, output;
    Buffer received;
    size_t taken;        /* of those bytes */
    size_t unwanted;     /* what is still to come of a message that is too large */
    bool is_out_of_sync; /* after bad headers, until the next Content-Length */
    bool is_closed;      /* at either end */
} Transport;

typedef struct {
    json_t *message; /* the caller releases it; NULL if it is malformed */
    Error error;
    bool may_be_edit, may_be_opening; /* if it is malformed */
} ReceivedMessage;

/* Reads once, and waits if nothing has come. */
void transport_receive(Transport *transport);
/* Takes the next message among what has been received. False if there is no whole one. */
bool transport_next(Transport *transport, ReceivedMessage *received);
/* Sends `message`, and releases it. */
void transport_send(Transport *transport, json_t *message);
void transport_free(Transport *transport);
