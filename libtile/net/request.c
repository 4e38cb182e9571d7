#include "net/request.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "net/allowed_hosts.h"
#include "net/exchange.h"
#include "net/login.h"
#include "net/providers.h"
#include "net/retry.h"
#include "net/signing.h"

enum { MAX_REDIRECTIONS = 10, MAX_UNREACHED = 3, MAX_RENEWALS = 4 };
enum { SEE_OTHER = 303, UNAUTHORISED = 401, FORBIDDEN = 403 };

// One try, from the first address through all its redirections.
typedef struct {
    const WebRequest *request;
    char *url;
    const char *body;
    double retry_after;
} WebTry;

static void add_given_headers(const json_t *given, StringList *headers)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)given, name, value) {
        const char *text = json_string_value(value);
        if (text && !strpbrk(name, ":\r\n") && !strpbrk(text, "\r\n"))
            list_add_format(headers, "%s: %s", name, text);
    }
}

// The credentials are chosen anew for each host on the way, so none follows a redirection.
static ExchangeOutcome send_once(WebTry *try, char **location, WebReply *reply, TileError *error)
{
    if (!hosts_check(try->url, error))
        return EXCHANGE_FAILED;
    UrlHost host = url_host(try->url);
    UrlHost first_host = url_host(try->request->url);
    char netrc[PATH_MAX];
    login_netrc_path(netrc);
    const char *token = login_bearer_token(&host);
    Exchange exchange = {try->request, try->url, try->body,
                         .netrc = !token && login_is_in_netrc(&host) ? netrc : NULL};
    if (token)
        list_add_format(&exchange.headers, "Authorization: Bearer %s", token);
    if (try->body)
        list_add(&exchange.headers, "Content-Type: application/json");
    if (strcmp(host.with_port, first_host.with_port) == 0)
        add_given_headers(try->request->headers, &exchange.headers);
    ExchangeOutcome outcome = exchange_run(&exchange, reply, error);
    list_free(&exchange.headers);
    *location = exchange.location;
    try->retry_after = exchange.retry_after;
    return outcome;
}

static ExchangeOutcome follow(WebTry *try, WebReply *reply, TileError *error)
{
    for (int i = 0; i <= MAX_REDIRECTIONS; i++) {
        char *location = NULL;
        ExchangeOutcome outcome = send_once(try, &location, reply, error);
        bool leads_on = location && reply->status / 100 == SEE_OTHER / 100;
        char *next = leads_on ? url_resolve(try->url, location) : NULL;
        free(location);
        if (!leads_on)
            return outcome;
        if (!next || !url_is_web(next)) {
            free(next);
            error_set(error, "the server redirects to what is no web address");
            return EXCHANGE_FAILED;
        }
        free(try->url);
        try->url = next;
        if (reply->status == SEE_OTHER)
            try->body = NULL;
    }
    error_set(error, "the server redirects more than %d times", MAX_REDIRECTIONS);
    return EXCHANGE_FAILED;
}

static bool is_refusal(long status)
{
    return status == UNAUTHORISED || status == FORBIDDEN;
}

static void explain_status(const char *first_url, const WebReply *reply, TileError *error)
{
    UrlHost host = url_host(first_url);
    UrlHost last_host = url_host(reply->url);
    const char *variable = provider_host_setting(&host, "bearer_variable");
    error_set(error, "the server answered with status %ld", reply->status);
    if (is_refusal(reply->status) && variable)
        error_append(error, "; put a valid token in $%s", variable);
    else if (reply->status == UNAUTHORISED)
        error_append(error, "; put a login for %s in ~/.netrc", last_host.name);
}

typedef struct {
    Retry retry;
    int unreached, renewals;
    char *refused; // the signed address that was last refused
} WebFailures;

static bool may_try_again(WebFailures *failures, ExchangeOutcome outcome, const WebTry *try,
                          long status)
{
    if (outcome == EXCHANGE_FAILED || (outcome == EXCHANGE_ANSWERED && !status_is_passing(status)))
        return false;
    if (outcome == EXCHANGE_UNREACHED && ++failures->unreached >= MAX_UNREACHED)
        return false;
    return retry_wait(&failures->retry, try->retry_after);
}

// Returns true when there is no more to try, and then *ok tells how it ended.
static bool try_once(const WebRequest *request, WebFailures *failures, WebReply *reply, bool *ok,
                     TileError *error)
{
    bool is_signed = signing_applies(request->url);
    char *first = is_signed ? NULL : text_copy(request->url);
    if (is_signed && !(hosts_check(request->url, error) &&
                       signing_sign(request->url, failures->refused, &first, error)))
        return true;
    WebTry try = {request, text_copy(first), request->body, -1};
    ExchangeOutcome outcome = follow(&try, reply, error);
    free(reply->url);
    reply->url = try.url;
    *ok = outcome == EXCHANGE_ANSWERED &&
          (reply->status == STATUS_OK || reply->status == STATUS_PARTIAL);
    if (outcome == EXCHANGE_ANSWERED && !*ok)
        explain_status(request->url, reply, error);
    if (is_signed && is_refusal(reply->status) && ++failures->renewals <= MAX_RENEWALS) {
        free(failures->refused);
        failures->refused = first;
        return false;
    }
    free(first);
    return *ok || !may_try_again(failures, outcome, &try, reply->status);
}

bool web_send(const WebRequest *request, WebReply *reply, TileError *error)
{
    WebFailures failures = {.retry.is_cancelled = request->is_cancelled};
    bool ok = false;
    while (!try_once(request, &failures, reply, &ok, error))
        continue;
    free(failures.refused);
    return ok;
}

static bool may_be_json(const TextBuffer *text)
{
    if (!text->text)
        return true;
    size_t start = strspn(text->text, BYTE_ORDER_MARK " \t\r\n");
    return start == text->length || text->text[start] == '{' || text->text[start] == '[';
}

static bool add_json_text(void *context, const WebReply *reply, int64_t offset, const void *bytes,
                          size_t size, TileError *error)
{
    (void)reply;
    TextBuffer *text = context;
    if (offset + (int64_t)size > JSON_MAX_BYTES)
        return fail(error, "is longer than the limit of %d MiB", JSON_MAX_BYTES >> 20);
    text->length = (size_t)offset;
    buffer_add_bytes(text, bytes, size);
    return may_be_json(text) || fail(error, "the answer is not JSON");
}

bool web_get_json(WebRequest request, WebReply *reply, TextBuffer *text, TileError *error)
{
    request.sink = add_json_text;
    request.context = text;
    bool ok = web_send(&request, reply, error);
    reply->is_not_json = !may_be_json(text);
    return ok && (text->text || fail(error, "the answer is empty"));
}
