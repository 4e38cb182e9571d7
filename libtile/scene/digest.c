#include "scene/digest.h"

#include <cpl_vsi.h>
#include <endian.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

// A chunk stays in the processor's cache between being read and being hashed.
enum { CHUNK_BYTES = 256 << 10 };

// A smaller file is hashed faster than it is looked up.
enum { MIN_REMEMBERED_BYTES = 1 << 20 };

static bool hash_chunks(const char *path, uint64_t size, size_t first, size_t end, uint64_t *hashes)
{
    VSILFILE *file = VSIFOpenL(path, "rb");
    char *chunk = malloc(CHUNK_BYTES);
    bool ok = file && chunk && VSIFSeekL(file, first * CHUNK_BYTES, SEEK_SET) == 0;
    for (size_t i = first; ok && i < end; i++) {
        uint64_t left = size - i * CHUNK_BYTES;
        size_t wanted = left < CHUNK_BYTES ? left : CHUNK_BYTES;
        ok = VSIFReadL(chunk, 1, wanted, file) == wanted;
        Fingerprint print = {0};
        fingerprint_add(&print, chunk, ok ? wanted : 0);
        hashes[i] = htole64(print.hash);
    }
    free(chunk);
    if (file)
        VSIFCloseL(file);
    return ok;
}

// The hash of the hashes of fixed chunks, which any number of threads can share out.
static bool hash_content(const char *path, int jobs, char out[DIGEST_TEXT_SIZE])
{
    VSIStatBufL status;
    if (VSIStatL(path, &status) != 0)
        return false;
    size_t count = (size_t)status.st_size / CHUNK_BYTES + 1;
    uint64_t *hashes = calloc(count, sizeof *hashes);
    if (!hashes)
        return false;
    // Seeking in a compressed stream would inflate it again.
    size_t shares = jobs < 1 || count < (size_t)jobs || text_starts_with(path, "/vsi") ? 1 : jobs;
    bool ok = true;
#pragma omp parallel for num_threads(shares) reduction(&& : ok)
    for (size_t share = 0; share < shares; share++)
        ok = ok && hash_chunks(path, (uint64_t)status.st_size, count * share / shares,
                               count * (share + 1) / shares, hashes);
    Fingerprint print = {0};
    fingerprint_add(&print, hashes, count * sizeof *hashes);
    fingerprint_text(print, out);
    free(hashes);
    return ok;
}

static bool hash_with_openssl(const char *path, const char *method, char out[DIGEST_TEXT_SIZE])
{
    VSILFILE *file = VSIFOpenL(path, "rb");
    char *chunk = malloc(CHUNK_BYTES);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = file && chunk && context && EVP_DigestInit(context, EVP_get_digestbyname(method));
    for (size_t got; ok && (got = VSIFReadL(chunk, 1, CHUNK_BYTES, file)) > 0;)
        ok = EVP_DigestUpdate(context, chunk, got);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    ok = ok && EVP_DigestFinal(context, digest, &length);
    for (size_t i = 0; ok && i < length; i++)
        text_format(out + 2 * i, DIGEST_TEXT_SIZE - 2 * i, "%02x", digest[i]);
    EVP_MD_CTX_free(context);
    free(chunk);
    if (file)
        VSIFCloseL(file);
    return ok;
}

// Where the hash of this state of the file is kept. Returns false if it is not to be.
static bool cache_entry_path(const char *path, const char *method, const PackageOptions *options,
                             char out[PATH_MAX])
{
    const char *comma = text_starts_with(path, "/vsisubfile/") ? strchr(path, ',') : NULL;
    const char *on_disk = comma ? comma + 1 : path;
    struct stat status;
    if (!options->cache_folder ||
        (options->work_folder && text_starts_with(on_disk, options->work_folder)) ||
        stat(on_disk, &status) != 0 || status.st_size < MIN_REMEMBERED_BYTES)
        return false;
    Signature signature = {0};
    signature_add_file(&signature, on_disk);
    if (signature.is_recent)
        return false;
    Fingerprint key = signature.state;
    fingerprint_add(&key, &status.st_dev, sizeof status.st_dev);
    fingerprint_add(&key, path, (size_t)(on_disk - path));
    fingerprint_add_text(&key, method);
    char name[FINGERPRINT_TEXT_SIZE];
    return text_format(out, PATH_MAX, "%s/digest-%s", options->cache_folder,
                       fingerprint_text(key, name));
}

// An entry of the cache is a symbolic link whose target is the hash: it appears whole, in one call.
bool digest_file(const char *path, const char *method, const PackageOptions *options,
                 char out[DIGEST_TEXT_SIZE], TileError *error)
{
    char entry[PATH_MAX];
    bool is_kept = cache_entry_path(path, method, options, entry);
    ssize_t length = is_kept ? readlink(entry, out, DIGEST_TEXT_SIZE - 1) : 0;
    if (length > 0) {
        out[length] = '\0';
        return true;
    }
    if (!(strcmp(method, DIGEST_CONTENT) == 0 ? hash_content(path, options->jobs, out)
                                              : hash_with_openssl(path, method, out)))
        return fail(error, "%s: cannot be read to its end for its %s hash", path, method);
    TileError unwanted;
    if (is_kept && folder_make(options->cache_folder, &unwanted))
        (void)!symlink(out, entry);
    return true;
}
