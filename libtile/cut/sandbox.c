#include "cut/sandbox.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <curl/curl.h>
#include <dlfcn.h>
#include <ogr_srs_api.h>
#include <omp.h>
#include <unistd.h>

#include "archive/archive.h"
#include "base/confine.h"
#include "base/file.h"
#include "base/install.h"
#include "net/login.h"
#include "net/providers.h"
#include "scene/gdal_support.h"

static const char *const INSTALLED[] = {"lib/decitile", "share/decitile/sensors",
                                        "share/decitile/tables", "share/decitile/providers"};
static const char *const SYSTEM[] = {
    "/usr/lib",       "/usr/lib64",   "/usr/share", "/etc/ld.so.cache", "/sys/devices/system/cpu",
    "/sys/fs/cgroup", "/dev/urandom",
#ifdef __SANITIZE_ADDRESS__
    "/proc",
#endif
};

// Takes the list over.
static void allow_listed(const Confinement *confinement, char **paths)
{
    for (char **path = paths; path && *path; path++)
        confine_allow(confinement, *path, CONFINE_READ);
    CSLDestroy(paths);
}

// A GDAL outside /usr has its data, and the filters that its libraries load, near itself.
static void allow_gdal(const Confinement *confinement)
{
    Dl_info library;
    if (dladdr(dlsym(RTLD_DEFAULT, "GDALAllRegister"), &library)) {
        const char *folder = CPLGetDirname(library.dli_fname);
        confine_allow(confinement, folder, CONFINE_READ);
        confine_allow(confinement, CPLSPrintf("%s/../share/gdal", folder), CONFINE_READ);
    }
    confine_allow(confinement, CPLGetConfigOption("GDAL_DATA", ""), CONFINE_READ);
    allow_listed(confinement,
                 CSLTokenizeString2(CPLGetConfigOption("HDF5_PLUGIN_PATH", ""), ":", 0));
    allow_listed(confinement, OSRGetPROJSearchPaths());
}

// From version 3.9, GDAL loads a plug-in only when a file needs it, by which time the plug-in and
// its libraries, which may lie anywhere, could not be read. Asking for all of a driver's metadata
// loads it.
static void load_raster_plug_ins(void)
{
    for (int i = 0; i < GDALGetDriverCount(); i++) {
        GDALDriverH driver = GDALGetDriver(i);
        if (GDALGetMetadataItem(driver, GDAL_DCAP_RASTER, NULL))
            GDALGetMetadata(driver, NULL);
    }
    // GDAL also lists the plug-ins that are not installed.
    gdal_forget_errors();
}

static void allow_software(const Confinement *confinement)
{
    char path[PATH_MAX];
    TileError ignored;
    for (size_t i = 0; i < COUNT_OF(INSTALLED); i++)
        if (install_path(INSTALLED[i], path, &ignored))
            confine_allow(confinement, path, CONFINE_READ);
    for (size_t i = 0; i < COUNT_OF(SYSTEM); i++)
        confine_allow(confinement, SYSTEM[i], CONFINE_READ);
    allow_gdal(confinement);
    allow_listed(confinement,
                 CSLTokenizeString2(CPLGetConfigOption("TILE_SENSOR_PATH", ""), ":", 0));
}

// LLVM's runtime makes a file when it starts, and removes it at exit only if it can read it.
static void start_openmp(const Confinement *confinement)
{
    char path[PATH_MAX];
    TileError ignored;
    omp_set_num_threads(omp_get_max_threads());
    if (path_format(path, &ignored, "/dev/shm/__KMP_REGISTERED_LIB_%d_%u", getpid(), getuid()))
        confine_allow(confinement, path, CONFINE_READ);
}

// The resolver, the certificates, and the user's own credentials.
static bool allow_fetching(Confinement *confinement, TileError *error)
{
    static const char *const FILES[] = {
        "/etc/hosts",          "/etc/host.conf",    "/etc/resolv.conf",
        "/etc/nsswitch.conf",  "/etc/gai.conf",     "/etc/ssl/certs",
        "/etc/pki/tls/certs",  "/etc/pki/ca-trust", "/sys/devices/virtual/dmi/id/sys_vendor",
        "/sys/hypervisor/uuid"};
    static const char *const VARIABLES[] = {
        "CURL_CA_BUNDLE", "AWS_CONFIG_FILE", "CPL_AWS_CREDENTIALS_FILE",
        "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE"};
    char netrc[PATH_MAX];
    login_netrc_path(netrc);
    confine_allow(confinement, netrc, CONFINE_READ);
    confine_allow(confinement, CPLSPrintf("%s/.aws", CPLGetConfigOption("HOME", "")), CONFINE_READ);
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        confine_allow(confinement, FILES[i], CONFINE_READ);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        confine_allow(confinement, CPLGetConfigOption(VARIABLES[i], ""), CONFINE_READ);
    // Conda's libcurl has certificates of its own.
    const char *certificates = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (certificates)
        confine_allow(confinement, certificates, CONFINE_READ);
    confinement->has_network = true;
    return providers_load(error);
}

bool sandbox_enter(const char *archive_folder, CliWords folders, bool fetches, TileError *error)
{
    Confinement confinement;
    Archive archive;
    gdal_start();
    load_raster_plug_ins();
    if (!confine_begin(&confinement, error) || !create_archive(archive_folder, &archive, error) ||
        !allow_cutting_in(&archive, &confinement, error) ||
        (fetches && !allow_fetching(&confinement, error)))
        return false;
    allow_software(&confinement);
    start_openmp(&confinement);
    for (size_t i = 0; i < folders.count; i++)
        confine_allow(&confinement, folders.items[i], CONFINE_READ);
    return confine_enforce(&confinement, error);
}
