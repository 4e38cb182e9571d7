#include "scene/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "scene/gunzip.h"

// A package may unpack to FREE_GIB, and MAX_RATIO times its own size beyond that.
enum { FREE_GIB = 2, MAX_RATIO = 100, MAX_MEMBERS = 10000, READ_BYTES = 64 << 10 };

typedef struct {
    const char *path;
    const UnpackTarget *target; // NULL to list in place
    VSILFILE *file;
    int64_t file_size;
    Gunzip *gunzip;
    struct archive *reader;
    int64_t inflated, unpacked;
    bool stream_failed; // and `error` says why
    bool needs_unpacking;
    FileListing *listing;
    TileError *error;
    char buffer[READ_BYTES];
} Unpacking;

typedef struct {
    int descriptor;
    int64_t end;      // of the member's bytes so far
    int64_t old_size; // up to here it may hold the bytes of the spare file that it was
} MemberFile;

bool unpack_knows(const char *path)
{
    return name_matches(path, "\\.(tar|tgz|zip|tar( ?\\([0-9]+\\))?\\.(gz|bz|bz2|xz))$", NULL);
}

static bool check_size(const Unpacking *job, int64_t so_far, int64_t more)
{
    return more <= ((int64_t)FREE_GIB << 30) + MAX_RATIO * job->file_size - so_far ||
           fail(job->error,
                "inflates past the limit of %d GiB plus %d times its size; unpack it yourself "
                "if you trust it",
                FREE_GIB, MAX_RATIO);
}

static la_ssize_t read_inflated(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    Unpacking *job = context;
    size_t size = 0;
    job->stream_failed = !gunzip_next(job->gunzip, bytes, &size, job->error) ||
                         !check_size(job, job->inflated, (int64_t)size);
    job->inflated += (int64_t)size;
    return job->stream_failed ? -1 : (la_ssize_t)size;
}

static la_ssize_t read_stored(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    Unpacking *job = context;
    *bytes = job->buffer;
    return (la_ssize_t)VSIFReadL(job->buffer, 1, sizeof job->buffer, job->file);
}

static la_int64_t seek_stored(struct archive *reader, void *context, la_int64_t offset, int whence)
{
    (void)reader;
    Unpacking *job = context;
    if (whence != SEEK_SET)
        offset += whence == SEEK_END ? job->file_size : (int64_t)VSIFTellL(job->file);
    bool ok = offset >= 0 && VSIFSeekL(job->file, (vsi_l_offset)offset, SEEK_SET) == 0;
    return ok ? offset : ARCHIVE_FATAL;
}

// Skipping less than was asked makes libarchive read on, and so find a truncated member.
static la_int64_t skip_stored(struct archive *reader, void *context, la_int64_t count)
{
    Unpacking *job = context;
    bool fits = count <= job->file_size - (int64_t)VSIFTellL(job->file);
    return fits && seek_stored(reader, job, count, SEEK_CUR) >= 0 ? count : 0;
}

static bool fail_damaged(const Unpacking *job)
{
    const char *cause = archive_error_string(job->reader);
    return !job->stream_failed &&
           fail(job->error, "is truncated or corrupt (%s); fetch the package again",
                cause ? cause : "no cause given");
}

// Browsers inflate a download and keep its name, so the first bytes decide.
static bool is_gzip(VSILFILE *file)
{
    char magic[2] = "";
    VSIFReadL(magic, 1, sizeof magic, file);
    VSIRewindL(file);
    return memcmp(magic, "\x1f\x8b", sizeof magic) == 0;
}

static bool start_reader(Unpacking *job)
{
    job->reader = memory_check(archive_read_new());
    archive_read_support_format_tar(job->reader);
    archive_read_set_callback_data(job->reader, job);
    if (is_gzip(job->file)) {
        job->needs_unpacking = !job->target;
        if (job->needs_unpacking)
            return true;
        if (!gunzip_start(job->file, &job->gunzip, job->error))
            return false;
        archive_read_set_read_callback(job->reader, read_inflated);
    } else {
        // Only the central directory tells a link from a file, and a whole zip from a part.
        archive_read_support_format_zip_seekable(job->reader);
        archive_read_support_filter_bzip2(job->reader);
        archive_read_support_filter_xz(job->reader);
        archive_read_set_read_callback(job->reader, read_stored);
        archive_read_set_seek_callback(job->reader, seek_stored);
        archive_read_set_skip_callback(job->reader, skip_stored);
    }
    return archive_read_open1(job->reader) == ARCHIVE_OK || fail_damaged(job);
}

// Copies the name without "." and empty components.
static bool clean_name(const char *given, char name[PATH_MAX], TileError *error)
{
    size_t length = 0;
    int depth = 0;
    name[0] = '\0';
    for (const char *at = given; *at; at += strspn(at, "/\\")) {
        int part = (int)strcspn(at, "/\\");
        if (part == 0 || (part == 2 && text_starts_with(at, "..")))
            return fail(error, "member %s leads outside the package; do not trust it", given);
        if (part != 1 || at[0] != '.') {
            if (++depth > LISTING_MAX_DEPTH || !text_format(name + length, PATH_MAX - length,
                                                            "%s%.*s", length ? "/" : "", part, at))
                return fail(error,
                            "member %.60s... lies deeper than the limit of %d folders, or "
                            "its name is too long",
                            given, LISTING_MAX_DEPTH);
            length = strlen(name);
        }
        at += part;
    }
    return true;
}

static bool is_zero(const char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool fail_writing(const Unpacking *job, const char *name)
{
    return fail_errno(job->error, "cannot unpack %s in the archive's work area", name);
}

// Where the member has no bytes, it must read as zeros.
static bool drop_old_bytes(MemberFile *file)
{
    if (file->old_size <= file->end)
        return true;
    file->old_size = file->end;
    return ftruncate(file->descriptor, file->end) == 0;
}

// Runs of zeros become holes.
static bool write_block(MemberFile *file, const char *bytes, size_t size, int64_t offset)
{
    if (offset > file->end && !drop_old_bytes(file))
        return false;
    file->end = MAX(file->end, offset + (int64_t)size);
    if (offset >= file->old_size && is_zero(bytes, size))
        return true;
    return file_write_at(file->descriptor, bytes, size, offset);
}

static bool copy_data(Unpacking *job, const char *name, int64_t declared_size, MemberFile *file)
{
    const void *bytes = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int status = 0;
    while ((status = archive_read_data_block(job->reader, &bytes, &size, &offset)) == ARCHIVE_OK) {
        if (job->target->is_cancelled && *job->target->is_cancelled)
            return fail(job->error, "its unpacking was cancelled");
        if (offset + (int64_t)size > declared_size)
            return fail(job->error, "member %s inflates past its stated size; do not trust it",
                        name);
        if (!write_block(file, bytes, size, offset))
            return fail_writing(job, name);
    }
    if (status != ARCHIVE_EOF)
        return fail_damaged(job);
    return (drop_old_bytes(file) && ftruncate(file->descriptor, declared_size) == 0) ||
           fail_writing(job, name);
}

static bool write_member(Unpacking *job, const char *name, int64_t size, char path[PATH_MAX])
{
    if (!path_format(path, job->error, "%s/%s", job->target->folder, name))
        return false;
    char folder[PATH_MAX];
    text_format(folder, sizeof folder, "%s", path);
    path_up(folder);
    if (!folder_make(folder, job->error))
        return false;
    const UnpackTarget *target = job->target;
    if (target->before_member)
        target->before_member(target->context, size);
    MemberFile file = {.old_size =
                           target->spares ? spare_files_take(target->spares, size, path) : 0};
    file.descriptor =
        open(path, O_WRONLY | O_CLOEXEC | (file.old_size ? 0 : O_CREAT | O_EXCL), 0600);
    if (file.descriptor < 0)
        return errno == EEXIST ? fail(job->error, "holds %s twice; pack it again", name)
                               : fail_writing(job, name);
    bool ok = copy_data(job, name, size, &file);
    return close(file.descriptor) == 0 ? ok : ok && fail_writing(job, name);
}

static bool locate_member(Unpacking *job, struct archive_entry *entry, char path[PATH_MAX])
{
    // To GDAL, a size of 0 means the rest of the file.
    job->needs_unpacking =
        (archive_format(job->reader) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR ||
        archive_filter_count(job->reader) > 1 || archive_entry_sparse_count(entry) > 0 ||
        archive_entry_size(entry) == 0;
    return path_format(path, job->error, "/vsisubfile/%" PRId64 "_%" PRId64 ",%s",
                       archive_filter_bytes(job->reader, 0), archive_entry_size(entry), job->path);
}

static bool take_member(Unpacking *job, struct archive_entry *entry)
{
    const char *given = archive_entry_pathname(entry);
    char name[PATH_MAX];
    if (!given)
        return fail(job->error, "has a member whose name cannot be read; unpack it yourself");
    if (!clean_name(given, name, job->error))
        return false;
    int64_t size = archive_entry_size(entry);
    if (!check_size(job, job->unpacked, size))
        return false;
    job->unpacked += size;
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return fail(job->error, "member %s is a link or a device; pack the files themselves", name);
    char path[PATH_MAX];
    char label[PATH_MAX];
    text_format(label, sizeof label, "%s:%s", job->path, name);
    if (!(job->target ? write_member(job, name, size, path) : locate_member(job, entry, path)))
        return false;
    if (!name_is_hidden(name))
        listing_add(job->listing, name, path, label);
    return true;
}

static bool take_members(Unpacking *job)
{
    for (int count = 0; !job->needs_unpacking; count++) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(job->reader, &entry);
        if (status == ARCHIVE_EOF)
            break;
        // A warning is about the character set of a name.
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_damaged(job);
        if (count == MAX_MEMBERS)
            return fail(job->error, "has more than the limit of %d members; unpack it yourself",
                        MAX_MEMBERS);
        if (!take_member(job, entry))
            return false;
    }
    // The checksum comes after the end of the tar file.
    const void *rest = NULL;
    while (job->gunzip && read_inflated(job->reader, job, &rest) > 0)
        continue;
    return !job->stream_failed;
}

static bool read_package(const char *path, const UnpackTarget *target, FileListing *listing,
                         TileError *error)
{
    VSIStatBufL status;
    Unpacking job = {.path = path, .target = target, .listing = listing, .error = error};
    job.file = VSIStatL(path, &status) == 0 ? VSIFOpenL(path, "rb") : NULL;
    if (!job.file)
        return fail_errno(error, "%s", path);
    job.file_size = status.st_size;
    // libarchive gives names in the thread's character set, and none that it cannot convert.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    bool ok = (start_reader(&job) && take_members(&job)) || fail_within(error, "%s", path);
    archive_read_free(job.reader);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    gunzip_stop(job.gunzip);
    VSIFCloseL(job.file);
    if (job.needs_unpacking)
        listing_free(listing);
    listing_sort(listing);
    return ok;
}

bool unpack_all(const char *path, const UnpackTarget *target, FileListing *listing,
                TileError *error)
{
    return read_package(path, target, listing, error);
}

bool unpack_in_place(const char *path, FileListing *listing, TileError *error)
{
    return read_package(path, NULL, listing, error);
}
