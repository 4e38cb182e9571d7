// A thread that carries messages to one neighbour, so that a slow link holds up no other.
#ifndef FEDERATION_LINK_SENDER_H
#define FEDERATION_LINK_SENDER_H

#include "federation/invitation.h"
#include "federation/message.h"

typedef struct LinkSender LinkSender;

LinkSender *link_sender_start(const Invitation *invitation, TileError *error);
void link_sender_send(LinkSender *link_sender, const Envelope *envelope, const char *body);

// Why the last delivery failed; its message is empty if it did not.
TileError link_sender_fault(LinkSender *link_sender);

// It frees itself in its own time. It may be NULL.
void link_sender_stop(LinkSender *link_sender);

#endif
