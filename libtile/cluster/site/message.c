#include "cluster/site/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MOST_WAITING = 2000, MOST_WAITING_BYTES = 128 << 20 };

bool site_name_is_valid(const char *name)
{
    size_t length = name ? strspn(name, ASCII_LETTERS_AND_DIGITS "_.-") : 0;
    return length > 0 && length < SITE_NAME_SIZE && name[length] == '\0';
}

static bool is_repeat(const Envelope *a, const Envelope *b)
{
    return a->ticket[0] && strcmp(a->ticket, b->ticket) == 0 && strcmp(a->origin, b->origin) == 0 &&
           strcmp(a->target, b->target) == 0;
}

void mailbox_put(Mailbox *box, const Envelope *envelope, const char *body)
{
    size_t size = strlen(body) + 1;
    pthread_mutex_lock(&box->lock);
    Message **end = &box->first;
    int count = 0;
    for (; *end && !is_repeat(&(*end)->envelope, envelope); count++)
        end = &(*end)->next;
    if (!*end && count < MOST_WAITING && box->bytes + size <= MOST_WAITING_BYTES &&
        (*end = malloc(sizeof(Message) + size))) {
        **end = (Message){*envelope, .size = size};
        memcpy((*end)->body, body, size);
        box->bytes += size;
        pthread_cond_signal(&box->changed);
    }
    pthread_mutex_unlock(&box->lock);
}

Message *mailbox_take(Mailbox *box)
{
    pthread_mutex_lock(&box->lock);
    while (!box->first && !box->is_closed)
        pthread_cond_wait(&box->changed, &box->lock);
    Message *message = box->is_closed ? NULL : box->first;
    if (message) {
        box->first = message->next;
        box->bytes -= message->size;
    }
    pthread_mutex_unlock(&box->lock);
    return message;
}

void mailbox_clear(Mailbox *box)
{
    pthread_mutex_lock(&box->lock);
    for (Message *message; (message = box->first); free(message))
        box->first = message->next;
    box->bytes = 0;
    pthread_mutex_unlock(&box->lock);
}

void mailbox_close(Mailbox *box)
{
    pthread_mutex_lock(&box->lock);
    box->is_closed = true;
    pthread_cond_broadcast(&box->changed);
    pthread_mutex_unlock(&box->lock);
}
