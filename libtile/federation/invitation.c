#include "federation/invitation.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "base/ini_file.h"
#include "base/text.h"
#include "federation/message.h"
#include "raster/tags.h"
#include "server/address.h"

#define SECTION "invitation"

enum { MAX_INVITATION = 1 << 16, TIMEOUT_MILLISECONDS = 20000 };

static const char *const KEYS[] = {"site",     "neighbour", "host",    "port",
                                   "database", "user",      "password"};

// An invitation comes from outside. With no other characters than these, it cannot name a socket,
// a file or another of libpq's options.
static const char VALUE_CHARACTERS[] = ASCII_LETTERS_AND_DIGITS "_.:+-";

// The place in an Invitation of each key's value.
static const size_t OFFSETS[COUNT_OF(KEYS)] = {
    offsetof(Invitation, site),    offsetof(Invitation, neighbour), offsetof(Invitation, host),
    offsetof(Invitation, port),    offsetof(Invitation, database),  offsetof(Invitation, user),
    offsetof(Invitation, password)};

static const char *value_of(const Invitation *invitation, size_t key)
{
    return (const char *)invitation + OFFSETS[key];
}

static void set_value(Invitation *invitation, size_t key, const char *value)
{
    text_format((char *)invitation + OFFSETS[key], INVITATION_VALUE_SIZE, "%s", value);
}

char *invitation_to_json(const Invitation *invitation)
{
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        tags_set(object, KEYS[i], value_of(invitation, i));
    char *text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    return text;
}

Invitation invitation_of_json(const json_t *object)
{
    Invitation invitation = {0};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (tags_get(object, KEYS[i]))
            set_value(&invitation, i, tags_get(object, KEYS[i]));
    return invitation;
}

void invitation_write(const Invitation *invitation, FILE *stream)
{
    fprintf(stream, "# For `tilesite link` at %s. It holds a password.\n[" SECTION "]\n",
            invitation->neighbour);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        fprintf(stream, "%s = %s\n", KEYS[i], value_of(invitation, i));
}

static bool take_line(void *invitation, const char *section, const char *key, const char *value,
                      TileError *error)
{
    int known = text_choice(key, KEYS, COUNT_OF(KEYS));
    if (strcasecmp(section, SECTION) != 0 || known < 0)
        return fail(error, "not a line of an invitation by `tilesite invite`");
    if (*value_of(invitation, (size_t)known))
        return fail(error, "%s is given twice; a file holds one invitation", KEYS[known]);
    size_t length = strspn(value, VALUE_CHARACTERS);
    if (length == 0 || length >= INVITATION_VALUE_SIZE || value[length])
        return fail(error, "%s: expected ASCII letters, digits and _.:+- only", KEYS[known]);
    set_value(invitation, (size_t)known, value);
    return true;
}

static bool is_whole(const char *path, const Invitation *invitation, TileError *error)
{
    long port = 0;
    if (memcmp(invitation, &(Invitation){0}, sizeof *invitation) == 0)
        return fail(error, "%s: holds no invitation by `tilesite invite`", path);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (!*value_of(invitation, i))
            return fail(error, "%s: cut short, with no %s; ask for it again", path, KEYS[i]);
    return (site_name_is_valid(invitation->site) ||
            fail(error, "%s: its site is no site's name", path)) &&
           (text_to_long(invitation->port, 1, UINT16_MAX, &port) ||
            fail(error, "%s: its port is not from 1 to 65535", path));
}

bool invitation_read(const char *path, Invitation *invitation, TileError *error)
{
    *invitation = (Invitation){0};
    if (strcmp(path, "-") != 0)
        return ini_file_read(path, take_line, invitation, error) &&
               is_whole(path, invitation, error);
    char text[MAX_INVITATION];
    size_t size = fread(text, 1, sizeof text, stdin);
    return ini_file_parse("standard input", text, size, take_line, invitation, error) &&
           is_whole("standard input", invitation, error);
}

static bool wait_for_socket(void *context, int socket, short events)
{
    (void)context;
    struct pollfd wanted = {socket, events, 0};
    return TEMP_FAILURE_RETRY(poll(&wanted, 1, TIMEOUT_MILLISECONDS)) > 0;
}

// With channel binding, the password proves the server too, so its certificate needs no authority.
bool invitation_connect(const Invitation *invitation, Database *database, TileError *error)
{
    const char *host = invitation->host;
    const char *port = invitation->port;
    const char *tls = host_is_loopback(host) ? "prefer" : "require";
    char address[2 * URL_SIZE];
    text_format(address, sizeof address,
                "host=%s port=%s dbname=%s user=%s password=%s gssencmode=disable sslmode=%s "
                "channel_binding=%s",
                host, port, invitation->database, invitation->user, invitation->password, tls, tls);
    *database = (Database){.waiter = wait_for_socket};
    text_format(database->name, sizeof database->name, "%s", invitation->site);
    return sql_connect(database, address, error);
}
