#include "federation/transport.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "net/login.h"
#include "net/url.h"
#include "raster/tags.h"

enum { STALL_SECONDS = 60 };

static bool has_login(const char *address)
{
    const char *host = strstr(address, "//") + strlen("//");
    return host[strcspn(host, "@/")] == '@';
}

static bool is_sound_url(const char *address)
{
    CURLU *url = curl_url();
    bool ok = url && curl_url_set(url, CURLUPART_URL, address, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    return ok && !strpbrk(address, "?#");
}

bool transport_check_address(const char *typed, char out[PATH_MAX], TileError *error)
{
    if (strcmp(typed, ADDRESS_OF_LINKS) == 0)
        return path_format(out, error, "%s", typed);
    if (url_is_web(typed) && has_login(typed))
        return fail(error, "%s: every reader would see its login; put that in ~/.netrc", typed);
    if (url_is_web(typed)) {
        int length = (int)strlen(typed);
        while (typed[length - 1] == '/')
            length--;
        return is_sound_url(typed) ? path_format(out, error, "%.*s", length, typed)
                                   : fail(error, "%s: not the web address of a folder", typed);
    }
    if (strstr(typed, "://"))
        return fail(error, "%s: expected a folder, an http or https address, or `links`", typed);
    Archive archive;
    return open_archive(typed, &archive, error) &&
           path_format(out, error, "%s", name_of_archive(&archive));
}

static long size_of(int file)
{
    return lseek(file, 0, SEEK_END);
}

static bool copy_from_folder(Transport *transport, const char *relative, long bytes, int file,
                             TileError *error)
{
    char path[PATH_MAX];
    struct stat status;
    if (!path_format(path, error, "%s/%s", transport->address, relative))
        return false;
    int original = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (original < 0)
        return fail_errno(error, "%s", path);
    bool ok = (fstat(original, &status) == 0 && S_ISREG(status.st_mode)) ||
              fail(error, "%s: not a plain file", path);
    for (off_t offset = size_of(file); ok && offset < bytes;) {
        ssize_t copied = sendfile(file, original, &offset, (size_t)(bytes - offset));
        if (copied == 0)
            break;
        ok = copied > 0 || fail_errno(error, "%s: cannot be copied", path);
    }
    close(original);
    return ok;
}

typedef struct {
    int file;
    long room;
    int cause; // errno of a failed write
} Sink;

static size_t write_to_sink(const char *bytes, size_t one, size_t size, void *context)
{
    Sink *sink = context;
    size *= one;
    if ((long)size > sink->room)
        return 0;
    if (!file_write_at(sink->file, bytes, size, size_of(sink->file))) {
        sink->cause = errno;
        return 0;
    }
    sink->room -= (long)size;
    return size;
}

// A default entry in ~/.netrc is not meant for another site. The administrator has accepted the
// address, so a login of its own goes there even without TLS.
static void set_login(CURL *web, const char *url)
{
    char netrc[PATH_MAX];
    login_netrc_path(netrc);
    UrlHost host = url_host(url);
    host.is_private = true;
    curl_easy_setopt(web, CURLOPT_NETRC_FILE, netrc);
    curl_easy_setopt(web, CURLOPT_NETRC,
                     (long)(login_is_in_netrc(&host) ? CURL_NETRC_OPTIONAL : CURL_NETRC_IGNORED));
}

// No redirection is followed: it would lead to an address that nobody has accepted.
static CURLcode get(CURL *web, const char *url, long bytes, Sink *sink)
{
    long offset = size_of(sink->file);
    sink->room = bytes - offset;
    curl_easy_setopt(web, CURLOPT_URL, url);
    curl_easy_setopt(web, CURLOPT_RESUME_FROM, offset);
    curl_easy_setopt(web, CURLOPT_WRITEFUNCTION, write_to_sink);
    curl_easy_setopt(web, CURLOPT_WRITEDATA, sink);
    curl_easy_setopt(web, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(web, CURLOPT_NOSIGNAL, 1L);
    set_login(web, url);
    curl_easy_setopt(web, CURLOPT_CONNECTTIMEOUT, (long)USUAL_TIMEOUT_SECONDS);
    curl_easy_setopt(web, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(web, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    return curl_easy_perform(web);
}

static bool download(Transport *transport, const char *relative, long bytes, int file,
                     TileError *error)
{
    char url[PATH_MAX];
    Sink sink = {.file = file};
    if (!path_format(url, error, "%s/%s", transport->address, relative))
        return false;
    if (!transport->web)
        transport->web = memory_check(curl_easy_init());
    CURLcode result = get(transport->web, url, bytes, &sink);
    if (result == CURLE_RANGE_ERROR && ftruncate(file, 0) == 0)
        result = get(transport->web, url, bytes, &sink);
    long status = 0;
    curl_easy_getinfo(transport->web, CURLINFO_RESPONSE_CODE, &status);
    transport->is_down = result != CURLE_OK && status == 0;
    if (sink.cause)
        return fail(error, "%s: cannot be stored: %s", url, strerror(sink.cause));
    if (status >= 300)
        return fail(error, "%s: the server answered with status %ld", url, status);
    if (result == CURLE_WRITE_ERROR)
        return fail(error, "%s: is longer than the site says", url);
    return result == CURLE_OK || fail(error, "%s: %s", url, curl_easy_strerror(result));
}

// OpenSSL decodes the padding to zeros, which are then cut off with all that is beyond the end.
static bool store_piece(const char *base64, Sink *sink, TileError *error)
{
    size_t length = base64 ? strlen(base64) : 0;
    char *bytes = malloc(length + 1);
    long size = bytes && length ? EVP_DecodeBlock((unsigned char *)bytes,
                                                  (const unsigned char *)base64, (int)length)
                                : 0;
    bool ok = size > 0 || fail(error, "is shorter than the site says");
    if (ok && !write_to_sink(bytes, 1, (size_t)(size < sink->room ? size : sink->room), sink))
        ok = fail(error, "cannot be stored: %s", strerror(sink->cause));
    free(bytes);
    return ok;
}

static bool read_over_links(Transport *transport, const char *key, long bytes, int file,
                            TileError *error)
{
    Sink sink = {file, bytes - size_of(file), 0};
    bool ok = true;
    while (ok && sink.room > 0) {
        json_t *request = json_pack("{ss sI}", "key", key, "offset", (json_int_t)size_of(file));
        json_t *answer = site_ask(transport->client, transport->site, KIND_READ, request, error);
        transport->is_down = !answer;
        ok = answer && store_piece(tags_get(answer, "base64"), &sink, error);
        json_decref(answer);
    }
    return ok;
}

bool transport_read(Transport *transport, const char *key, const char *relative, long bytes,
                    int file, TileError *error)
{
    if (size_of(file) >= bytes)
        return true;
    if (strcmp(transport->address, ADDRESS_OF_LINKS) == 0)
        return read_over_links(transport, key, bytes, file, error);
    return (url_is_web(transport->address) ? download : copy_from_folder)(transport, relative,
                                                                          bytes, file, error);
}

void transport_close(Transport *transport)
{
    curl_easy_cleanup(transport->web);
    transport->web = NULL;
}
