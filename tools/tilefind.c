// tilefind: prints the indexed tiles that match.
#include "base/report.h"
#include "catalog/listing.h"

static bool print_count(Catalog *catalog, const Filter *filter, TileError *error)
{
    long count = 0;
    if (!listing_count(catalog, filter, &count, error))
        return false;
    printf("%ld\n", count);
    return true;
}

int main(int argc, char **argv)
{
    CatalogChoice choice = {0};
    FilterOptions wanted = {0};
    bool count = false;
    const char *format_name = LISTING_FORMAT_NAMES[LISTING_PATHS];
    const CliOption options[] = {
        FILTER_OPTIONS(wanted),
        COLLECTION_OPTIONS(wanted),
        {"count", 0, NULL, "print only the number of tiles", .flag = &count},
        {"format", 0, "FORMAT", "paths (default), csv, json, geojson or stac",
         .text = &format_name},
        CATALOG_OPTIONS(choice),
        {0},
    };
    const CliCommand command = {
        "[OPTION]...", "Prints the indexed tiles that match, from one collection.", options};
    if (cli_parse(&command, argc, argv).count > 0)
        cli_usage_error("takes only options, such as --bbox W,S,E,N");
    catalog_choose(&choice);
    ListingFormat format =
        cli_choice("--format", format_name, LISTING_FORMAT_NAMES, LISTING_FORMAT_COUNT);
    Filter filter;
    TileError error;
    if (!filter_parse(&wanted, &filter, &error))
        cli_usage_error("%s", error.message);

    Archive archive;
    Catalog catalog = {0};
    if (!archive_open(archive_choose(choice.archive), &archive, &error) ||
        !catalog_open(&catalog, choice.url, &archive, CATALOG_USE, &error) ||
        !(count ? print_count(&catalog, &filter, &error)
                : listing_print(&catalog, &filter, format, stdout, &error)))
        report_error(&error);
    catalog_close(&catalog);
    return report_finish();
}
