#include "stac/pages.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json_support.h"
#include "base/key_map.h"
#include "base/text.h"
#include "net/request.h"
#include "net/url.h"

#define BLANKS " \t\r\n"

enum { MAX_PAGES_WITHOUT_NEWS = 20, MAX_FILE_BYTES = 256 << 20 };

// One request of a search. It owns all that it points to.
typedef struct {
    char *url;
    json_t *body, *headers;
} PageRequest;

typedef struct {
    StacVisitor *visit;
    void *context;
    const char *label; // of the whole document
    KeyMap seen;
    size_t count; // of different items
    bool has_enough;
} ItemWalk;

static const char *after_mark(const char *text)
{
    return text + (text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

static void visit_once(ItemWalk *walk, StacItem item, bool is_listed)
{
    const char *collection = member_text(item.json, "collection");
    char *key = text_new("%s %s", collection ? collection : "", member_text(item.json, "id"));
    char *label = text_new("%s: %s", walk->label, member_text(item.json, "id"));
    item.label = is_listed ? label : walk->label;
    if (key_map_add(&walk->seen, key)) {
        walk->count++;
        walk->has_enough = !walk->visit(walk->context, &item);
    }
    free(key);
    free(label);
}

static bool visit_document(ItemWalk *walk, json_t *document, const char *base, TileError *error)
{
    if (stac_is_item(document)) {
        visit_once(walk, (StacItem){document, base, NULL}, false);
        return true;
    }
    const json_t *items =
        json_is_array(document) ? document : json_object_get(document, "features");
    if (!json_is_array(items))
        return fail(error, "is no STAC item or list of items");
    for (size_t i = 0; !walk->has_enough && i < json_array_size(items); i++) {
        if (!stac_is_item(json_array_get(items, i)))
            return fail(error, "entry %zu of its list is no STAC item", i + 1);
        visit_once(walk, (StacItem){json_array_get(items, i), base, NULL}, true);
    }
    return true;
}

bool stac_is_file(const char *path)
{
    static const char *const ENDINGS[] = {".json", ".geojson", ".ndjson", ".jsonl"};
    bool has_ending = false;
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        has_ending |= text_ends_with_any_case(path, ENDINGS[i]);
    char *text = NULL;
    if (!has_ending || !S_ISREG(file_status(path).st_mode))
        return false;
    // A file that is too long is refused as a list of items, which is what it is likely to be.
    if (!file_read(path, MAX_FILE_BYTES, &text, NULL, &(TileError){0}))
        return true;
    bool is_stac = strstr(text, "\"stac_version\"") || strstr(text, "\"assets\"") ||
                   strstr(text, "\"FeatureCollection\"");
    free(text);
    return is_stac;
}

bool stac_read_file(const char *path, StacVisitor *visit, void *context, TileError *error)
{
    char *text = NULL;
    size_t size = 0;
    if (!file_read(path, MAX_FILE_BYTES, &text, &size, error))
        return false;
    ItemWalk walk = {visit, context, .label = path};
    bool ok = true;
    for (const char *at = after_mark(text); ok && *(at += strspn(at, BLANKS));) {
        json_error_t fault;
        json_t *document =
            json_loadb(at, size - (size_t)(at - text), JSON_DISABLE_EOF_CHECK, &fault);
        ok = document ? visit_document(&walk, document, NULL, error)
                      : fail(error, "is not whole JSON (%s); fetch it again", fault.text);
        at += ok ? fault.position : 0;
        json_decref(document);
    }
    key_map_free(&walk.seen);
    free(text);
    return ok || fail_within(error, "%s", path);
}

static bool fetch_page(const PageRequest *page, json_t **document, WebReply *reply,
                       TileError *error)
{
    TextBuffer text = {0};
    json_error_t fault;
    char *body = page->body ? json_dumps(page->body, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    bool ok =
        web_get_json((WebRequest){page->url, body, .headers = page->headers}, reply, &text, error);
    *document = ok ? json_loads(after_mark(text.text), 0, &fault) : NULL;
    ok = ok && (*document || fail(error, "the answer is not whole JSON (%s)", fault.text));
    free(text.text);
    free(body);
    return ok;
}

bool stac_fetch(const char *url, const json_t *body, json_t **document, long *status,
                TileError *error)
{
    WebReply reply = {0};
    bool ok =
        fetch_page(&(PageRequest){(char *)url, (json_t *)body, NULL}, document, &reply, error);
    *status = reply.status;
    free(reply.url);
    return ok || fail_within(error, "%s", url);
}

static void page_request_free(PageRequest *page)
{
    free(page->url);
    json_decref(page->body);
    json_decref(page->headers);
    *page = (PageRequest){0};
}

// With `merge`, what the link gives is laid over what was sent before.
static json_t *next_object(const json_t *link, const char *key, const json_t *before)
{
    json_t *object =
        member_is_true(link, "merge") && before ? json_deep_copy(before) : json_object();
    json_object_update(object, json_object_get(link, key));
    return object;
}

// Leaves no address in *page if there is no next one.
static bool turn_page(PageRequest *page, const json_t *document, const char *base, TileError *error)
{
    const json_t *link = stac_is_item(document) ? NULL : stac_link(document, "next");
    const char *href = member_text(link, "href");
    const char *method = member_text(link, "method");
    PageRequest next = {href ? url_resolve(base, href) : NULL, NULL,
                        next_object(link, "headers", page->headers)};
    if (method && strcasecmp(method, "POST") == 0)
        next.body = json_object_get(link, "body") ? next_object(link, "body", page->body)
                                                  : json_incref(page->body);
    page_request_free(page);
    *page = next;
    return !link || (next.url && url_is_web(next.url)) ||
           fail(error, "its link to the next page is no web address");
}

// Returns NaN if the page does not say.
static double matched_count(const json_t *page)
{
    const json_t *count = json_object_get(page, "numberMatched");
    return stac_number(count ? count
                             : json_object_get(json_object_get(page, "context"), "matched"));
}

// Some servers link past the last item, or give empty pages on the way.
static bool check_progress(const ItemWalk *walk, double matched, int pages_without_news,
                           PageRequest *next, TileError *error)
{
    if (next->url && pages_without_news > 0 && (double)walk->count >= matched)
        page_request_free(next);
    if (!next->url && (double)walk->count < matched)
        return fail(error,
                    "the server stopped after %zu of its %.0f items; ask for fewer at a time",
                    walk->count, matched);
    return pages_without_news < MAX_PAGES_WITHOUT_NEWS ||
           fail(error, "the server's pages go on without bringing new items");
}

static bool read_pages(StacReading *reading, ItemWalk *walk, PageRequest *page, TileError *error)
{
    int pages_without_news = 0;
    for (int number = 1; page->url && !walk->has_enough; number++) {
        WebReply reply = {0};
        json_t *document = NULL;
        size_t count_before = walk->count;
        bool ok = fetch_page(page, &document, &reply, error);
        if (number == 1) {
            reading->first_status = reply.status;
            reading->is_not_json = !ok && reply.is_not_json;
        }
        ok = ok && visit_document(walk, document, reply.url, error);
        pages_without_news = walk->count > count_before ? 0 : pages_without_news + 1;
        ok = ok && (walk->has_enough || (turn_page(page, document, reply.url, error) &&
                                         check_progress(walk, matched_count(document),
                                                        pages_without_news, page, error)));
        json_decref(document);
        free(reply.url);
        if (!ok)
            return number == 1 ? false : fail_within(error, "page %d", number);
    }
    return true;
}

bool stac_read_url(StacReading *reading, TileError *error)
{
    char *label = url_public(reading->url);
    ItemWalk walk = {reading->visit, reading->context, .label = label};
    PageRequest page = {url_resolve(NULL, reading->url), json_deep_copy(reading->body), NULL};
    bool ok = (page.url || fail(error, "is no sound web address")) &&
              read_pages(reading, &walk, &page, error);
    if (!ok)
        error_prefix(error, "%s", label);
    page_request_free(&page);
    key_map_free(&walk.seen);
    free(label);
    return ok;
}
