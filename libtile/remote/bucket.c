#include "remote/bucket.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <cpl_vsi_error.h>
#include <string.h>
#include <sys/param.h>

#include "net/allowed_hosts.h"
#include "net/providers.h"
#include "net/retry.h"

#define STATUS_TEXT "HTTP response code: "

enum { PIECE_BYTES = 4 << 20, FORBIDDEN = 403 };

static void set(const char *name, const char *value)
{
    CPLSetThreadLocalConfigOption(name, value);
}

static const char *given(const char *name)
{
    const char *value = CPLGetConfigOption(name, NULL);
    return value && *value ? value : NULL;
}

static void set_endpoint(const char *url)
{
    const char *slashes = strstr(url, "//");
    const char *host = slashes ? slashes + strlen("//") : url;
    set("AWS_S3_ENDPOINT", CPLSPrintf("%.*s", (int)strcspn(host, "/"), host));
    set("AWS_HTTPS", text_starts_with(url, "http://") ? "NO" : "YES");
    set("AWS_VIRTUAL_HOSTING", "FALSE");
}

// Keys go only to the service that they are for. The usual ones are for the user's own endpoint, or
// else for AWS, so a provider with another endpoint has variables of its own.
static bool choose_service(const UrlHost *host, TileError *error)
{
    const char *own_url =
        given("AWS_ENDPOINT_URL_S3") ? given("AWS_ENDPOINT_URL_S3") : given("AWS_ENDPOINT_URL");
    const char *endpoint = provider_host_setting(host, "endpoint");
    const char *key = provider_host_variable(host, "key_variable");
    const char *secret = provider_host_variable(host, "secret_variable");
    bool has_own = own_url || given("AWS_S3_ENDPOINT");
    if (endpoint && key && secret) {
        set_endpoint(endpoint);
        set("AWS_ACCESS_KEY_ID", key);
        set("AWS_SECRET_ACCESS_KEY", secret);
        set("AWS_SESSION_TOKEN", "");
        set("AWS_NO_SIGN_REQUEST", "NO");
    } else if (endpoint && provider_host_is(host, "public")) {
        set_endpoint(endpoint);
    } else if (endpoint && !has_own) {
        const char *key_name = provider_host_setting(host, "key_variable");
        const char *secret_name = provider_host_setting(host, "secret_variable");
        return key_name && secret_name
                   ? fail(error, "needs keys for %s; put them in $%s and $%s", endpoint, key_name,
                          secret_name)
                   : fail(error, "needs keys for %s; see provider.ini(5)", endpoint);
    } else if (own_url && !given("AWS_S3_ENDPOINT")) {
        set_endpoint(own_url);
    }
    return true;
}

static bool configure(const char *url, TileError *error)
{
    UrlHost host = url_host(url);
    CPLSetThreadLocalConfigOptions(NULL);
    set("GDAL_DISABLE_READDIR_ON_OPEN", "EMPTY_DIR");
    set("GDAL_HTTP_MAX_RETRY", "0");
    set("GDAL_HTTP_CONNECTTIMEOUT", "20");
    set("GDAL_HTTP_LOW_SPEED_TIME", "30");
    set("GDAL_HTTP_LOW_SPEED_LIMIT", "64");
    if (provider_host_setting(&host, "region"))
        set("AWS_REGION", provider_host_setting(&host, "region"));
    if (provider_host_is(&host, "public"))
        set("AWS_NO_SIGN_REQUEST", "YES");
    return choose_service(&host, error);
}

// Sets the status to the one that GDAL's last error stands for, or to 0.
static void explain(WebReply *reply, TileError *error)
{
    const char *message = *VSIGetLastErrorMsg() ? VSIGetLastErrorMsg() : CPLGetLastErrorMsg();
    const char *status = strstr(message, STATUS_TEXT);
    int number = VSIGetLastErrorNo();
    reply->status = status ? strtol(status + strlen(STATUS_TEXT), NULL, 10) : 0;
    if (number == VSIE_AWSBucketNotFound || number == VSIE_AWSObjectNotFound)
        reply->status = STATUS_NOT_FOUND;
    if (number == VSIE_AWSAccessDenied || number == VSIE_AWSSignatureDoesNotMatch ||
        number == VSIE_AWSInvalidCredentials)
        reply->status = FORBIDDEN;
    error_set(error, "%s", *message ? message : "the bucket sent less than was asked for");
    if (reply->status == FORBIDDEN)
        error_append(error, "; check your AWS keys, and if the bucket charges, set "
                            "AWS_REQUEST_PAYER=requester");
}

typedef enum { READ_WHOLE, READ_FAILED, READ_NOT_TAKEN } ReadOutcome;

static ReadOutcome copy_range(VSILFILE *file, const WebRequest *request, WebReply *reply,
                              TileError *error)
{
    reply->file_size = VSIFSeekL(file, 0, SEEK_END) == 0 ? (int64_t)VSIFTellL(file) : 0;
    int64_t end = MIN(request->offset + request->size, reply->file_size);
    char *bytes = CPLMalloc(PIECE_BYTES);
    ReadOutcome outcome = READ_WHOLE;
    for (int64_t at = request->offset; outcome == READ_WHOLE && at < end; at += PIECE_BYTES) {
        size_t size = (size_t)MIN(end - at, PIECE_BYTES);
        if (VSIFSeekL(file, (vsi_l_offset)at, SEEK_SET) != 0 ||
            VSIFReadL(bytes, 1, size, file) != size)
            outcome = READ_FAILED;
        else if (!request->sink(request->context, reply, at, bytes, size, error))
            outcome = READ_NOT_TAKEN;
    }
    CPLFree(bytes);
    return outcome;
}

static ReadOutcome read_once(const char *path, const WebRequest *request, WebReply *reply,
                             TileError *error)
{
    VSIErrorReset();
    CPLErrorReset();
    VSILFILE *file = VSIFOpenExL(path, "rb", true);
    reply->status = STATUS_PARTIAL;
    ReadOutcome outcome = file ? copy_range(file, request, reply, error) : READ_FAILED;
    if (outcome == READ_FAILED)
        explain(reply, error);
    if (file)
        VSIFCloseL(file);
    return outcome;
}

// With no keys at all, a bucket may still be open to anybody.
static bool turn_anonymous(void)
{
    if (VSIGetLastErrorNo() != VSIE_AWSInvalidCredentials ||
        CPLTestBool(CPLGetConfigOption("AWS_NO_SIGN_REQUEST", "NO")))
        return false;
    set("AWS_NO_SIGN_REQUEST", "YES");
    return true;
}

bool bucket_send(const WebRequest *request, WebReply *reply, TileError *error)
{
    if (!hosts_check(request->url, error) || !configure(request->url, error))
        return false;
    char *path = text_new("/vsis3/%s", request->url + strlen(BUCKET_SCHEME));
    Retry retry = {.is_cancelled = request->is_cancelled};
    ReadOutcome outcome;
    while ((outcome = read_once(path, request, reply, error)) == READ_FAILED) {
        bool may_pass = reply->status == 0 || status_is_passing(reply->status);
        if (!turn_anonymous() && !(may_pass && retry_wait(&retry, -1)))
            break;
        // GDAL remembers failures, and parts of broken answers.
        VSICurlPartialClearCache(path);
    }
    free(path);
    return outcome == READ_WHOLE;
}
