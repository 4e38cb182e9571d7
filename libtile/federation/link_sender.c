#include "federation/link_sender.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"

struct LinkSender {
    Mailbox box; // its lock guards `fault` too
    TileError fault;
    Invitation invitation;
    Database database;
};

static bool is_connected(const LinkSender *link_sender)
{
    return PQstatus(link_sender->database.link) == CONNECTION_OK;
}

static bool send_message(LinkSender *link_sender, const Message *message, TileError *error)
{
    const Envelope *it = &message->envelope;
    char hops[NUMBER_TEXT_SIZE];
    text_format(hops, sizeof hops, "%d", it->hops_left);
    return sql_run(&link_sender->database, "SELECT deliver_mail($1, $2, $3, $4, $5, $6)",
                   SQL_VALUES(it->kind, it->origin, it->target[0] ? it->target : NULL, hops,
                              it->ticket[0] ? it->ticket : NULL, message->body),
                   error);
}

// A connection may have been lost while it was idle, and is then made anew at once.
static bool deliver(LinkSender *link_sender, const Message *message, TileError *error)
{
    if (is_connected(link_sender) && send_message(link_sender, message, error))
        return true;
    if (is_connected(link_sender))
        return false;
    sql_close(&link_sender->database);
    if (invitation_connect(&link_sender->invitation, &link_sender->database, error))
        return send_message(link_sender, message, error);
    mailbox_clear(&link_sender->box);
    return false;
}

static void free_link_sender(LinkSender *link_sender)
{
    mailbox_clear(&link_sender->box);
    sql_close(&link_sender->database);
    free(link_sender);
}

static void *send_messages(void *context)
{
    LinkSender *link_sender = context;
    for (Message *message; (message = mailbox_take(&link_sender->box)); free(message)) {
        TileError error;
        const char *fault = deliver(link_sender, message, &error) ? "" : error.message;
        if (text_starts_with(fault, link_sender->database.name) && strstr(fault, ": "))
            fault = strstr(fault, ": ") + strlen(": ");
        pthread_mutex_lock(&link_sender->box.lock);
        error_set(&link_sender->fault, "%s", fault);
        pthread_mutex_unlock(&link_sender->box.lock);
    }
    free_link_sender(link_sender);
    return NULL;
}

LinkSender *link_sender_start(const Invitation *invitation, TileError *error)
{
    LinkSender *link_sender = NEW(LinkSender);
    *link_sender = (LinkSender){EMPTY_MAILBOX, .invitation = *invitation};
    pthread_t thread;
    if (thread_start(&thread, send_messages, link_sender) == 0) {
        pthread_detach(thread);
        return link_sender;
    }
    free_link_sender(link_sender);
    error_set(error, "cannot start a thread");
    return NULL;
}

void link_sender_send(LinkSender *link_sender, const Envelope *envelope, const char *body)
{
    mailbox_put(&link_sender->box, envelope, body);
}

TileError link_sender_fault(LinkSender *link_sender)
{
    pthread_mutex_lock(&link_sender->box.lock);
    TileError fault = link_sender->fault;
    pthread_mutex_unlock(&link_sender->box.lock);
    return fault;
}

void link_sender_stop(LinkSender *link_sender)
{
    if (link_sender)
        mailbox_close(&link_sender->box);
}
