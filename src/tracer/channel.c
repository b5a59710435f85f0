/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Buffers messages and writes them to perfcast's socket. Writing blocks while perfcast is busy,
 * which bounds the memory of both. */
#include "tracer/kernel/direct_call.h"
#include "tracer/tracer.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"

enum { EXIT_ABANDONED = 125, REMEMBERED_INCIDENTS = 32 };

static struct {
    Int socket;
    SizeT size, padding, incident_count;
    MessageIncident incidents[REMEMBERED_INCIDENTS];
    UChar bytes[1 << 16];
} channel = {.socket = -1};

Int channel_connect(const HChar *name)
{
    struct vki_sockaddr_un address = {.sun_family = VKI_AF_UNIX};
    VG_(strncpy)(address.sun_path + 1, name, sizeof address.sun_path - 2);
    Word size = sizeof address.sun_family + 1 + VG_(strlen)(address.sun_path + 1);
    Word socket = KERNEL_CALL(__NR_socket, VKI_AF_UNIX, VKI_SOCK_STREAM);
    if (socket < 0 || KERNEL_CALL(__NR_connect, socket, (Word)&address, size) < 0)
        VG_(exit)(EXIT_ABANDONED);
    return socket;
}

void channel_close(void)
{
    if (channel.socket >= 0)
        VG_(close)(channel.socket);
    channel.socket = -1;
    channel.size = channel.incident_count = 0;
}

void channel_open(const HChar *name, const HChar *program)
{
    channel_close();
    channel.socket = VG_(safe_fd)(channel_connect(name));
    UInt version = TRACE_VERSION;
    channel_send(MESSAGE_HELLO, &version, sizeof version);
    channel_send(MESSAGE_PROGRAM, program, VG_(strlen)(program) + 1);
    channel_flush();
}

void channel_flush(void)
{
    for (SizeT done = 0; channel.socket >= 0 && done < channel.size;) {
        Word sent = KERNEL_CALL(__NR_sendto, channel.socket, (Word)(channel.bytes + done),
                                channel.size - done, NO_SIGPIPE);
        if (sent >= 0)
            done += sent;
        else if (sent != -VKI_EINTR)
            VG_(exit)(EXIT_ABANDONED);
    }
    channel.size = 0;
}

void channel_ask(MessageKind question, void *answer, SizeT size)
{
    channel_send(question, NULL, 0);
    channel_flush();
    for (SizeT done = 0; channel.socket >= 0 && done < size;) {
        Word received = KERNEL_CALL(__NR_read, channel.socket, (Word)answer + done, size - done);
        if (received > 0)
            done += received;
        else if (received != -VKI_EINTR)
            VG_(exit)(EXIT_ABANDONED);
    }
}

void channel_put(const void *bytes, SizeT size)
{
    for (const UChar *rest = bytes; size > 0;) {
        SizeT part = VG_MIN(size, sizeof channel.bytes - channel.size);
        UChar *target = channel.bytes + channel.size;
        channel.size += part;
        size -= part;
        /* Many times quicker than Valgrind's memcpy. */
        __asm__ volatile("rep movsb" : "+D"(target), "+S"(rest), "+c"(part) : : "memory");
        if (channel.size == sizeof channel.bytes)
            channel_flush();
    }
}

void channel_begin(MessageKind kind, SizeT size)
{
    tl_assert(size <= MESSAGE_MAX_SIZE);
    MessageHead head = {kind, size};
    channel_put(&head, sizeof head);
    channel.padding = -size % MESSAGE_ALIGNMENT;
}

void channel_end(void)
{
    static const UChar zeros[MESSAGE_ALIGNMENT];
    channel_put(zeros, channel.padding);
}

void channel_send(MessageKind kind, const void *body, SizeT size)
{
    channel_begin(kind, size);
    channel_put(body, size);
    channel_end();
}

void channel_report(IncidentKind kind, UInt number)
{
    for (SizeT i = 0; i < channel.incident_count; i++)
        if (channel.incidents[i].kind == kind && channel.incidents[i].number == number)
            return;
    MessageIncident incident = {kind, number};
    if (channel.incident_count < REMEMBERED_INCIDENTS)
        channel.incidents[channel.incident_count++] = incident;
    channel_send(MESSAGE_INCIDENT, &incident, sizeof incident);
    channel_flush();
}
