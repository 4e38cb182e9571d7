// tilesite: joins this site to others, and runs its agent.
#include <string.h>
#include <unistd.h>

#include "base/report.h"
#include "cli/console.h"
#include "cli/stop.h"
#include "cli/subcommand.h"
#include "db/access.h"
#include "federation/agent.h"
#include "federation/fetch_list.h"
#include "federation/links.h"
#include "server/server.h"

typedef struct {
    CatalogChoice choice;
    const char *address, *format, *timeout;
    bool is_backup;
    CliWords words; // after the subcommand
    Catalog catalog;
} SiteCall;

static bool open_catalog(SiteCall *call, TileError *error)
{
    return catalog_open_chosen(&call->catalog, &call->choice, CATALOG_USE, error);
}

static bool open_as_owner(SiteCall *call, TileError *error)
{
    return open_catalog(call, error) && access_check_owner(&call->catalog.database, error);
}

static bool open_with_archive(SiteCall *call, TileError *error)
{
    Archive archive;
    return open_archive(choose_archive(call->choice.archive), &archive, error) &&
           catalog_open(&call->catalog, call->choice.url, &archive, CATALOG_USE, error);
}

static const char *site_of(const SiteCall *call)
{
    const char *site = call->words.items[0];
    if (!site_name_is_valid(site))
        cli_usage_error("%s: a site's name has up to 63 ASCII letters, digits, dots, - and _",
                        site);
    return site;
}

static bool run_invite(SiteCall *call, TileError *error)
{
    const char *site = site_of(call);
    Service address;
    if (call->address && !service_parse(call->address, &address, error))
        cli_usage_error("--address %s: expected HOST:PORT", call->address);
    Invitation invitation;
    if (!open_as_owner(call, error) ||
        !links_invite(&call->catalog, site, call->address ? &address : NULL, &invitation, error))
        return false;
    invitation_write(&invitation, stdout);
    return true;
}

static bool run_link(SiteCall *call, TileError *error)
{
    Invitation invitation;
    return invitation_read(call->words.items[0], &invitation, error) &&
           open_as_owner(call, error) &&
           links_join(&call->catalog.database, &invitation, call->is_backup, error);
}

static bool run_unlink(SiteCall *call, TileError *error)
{
    const char *site = site_of(call);
    return open_as_owner(call, error) && links_remove(&call->catalog.database, site, error);
}

static bool run_accept(SiteCall *call, TileError *error)
{
    const char *site = site_of(call);
    const char *address = call->words.items[1];
    return open_as_owner(call, error) &&
           links_accept(&call->catalog.database, site, strcmp(address, "none") ? address : NULL,
                        error);
}

static bool run_alive(SiteCall *call, TileError *error)
{
    const char *site = site_of(call);
    return open_as_owner(call, error) && links_readmit(&call->catalog.database, site, error);
}

static bool run_list(SiteCall *call, TileError *error)
{
    static const char *const FORMATS[] = {"text", "json"};
    bool as_json = call->format && cli_choice("--format", call->format, FORMATS, COUNT_OF(FORMATS));
    return open_catalog(call, error) &&
           links_print(&call->catalog.database, as_json, stdout, error);
}

static bool run_fetch(SiteCall *call, TileError *error)
{
    Fetcher fetcher = {
        &call->catalog,
        {&call->catalog.database,
         call->timeout ? cli_number("--timeout", call->timeout, 0.1, 600) : USUAL_TIMEOUT_SECONDS},
        false};
    Inputs inputs;
    cli_open_inputs(&inputs, call->words, "tiles");
    if (!open_with_archive(call, error))
        return false;
    fetch_list(&fetcher, &inputs);
    return true;
}

// All that the agent knows is in the catalogue, so there is nothing to tidy.
static void leave(void)
{
    _exit(EXIT_DONE);
}

static bool run_agent(SiteCall *call, TileError *error)
{
    stop_after(leave);
    if (open_with_archive(call, error) && access_check_owner(&call->catalog.database, error))
        agent_run(&call->catalog, error);
    return false;
}

typedef struct {
    const char *name;
    size_t fewest_words, max_words;
    bool (*run)(SiteCall *call, TileError *error);
} SiteSubcommand;

static const SiteSubcommand SUBCOMMANDS[] = {
    {"invite", 1, 1, run_invite}, {"link", 1, 1, run_link},          {"unlink", 1, 1, run_unlink},
    {"accept", 2, 2, run_accept}, {"alive", 1, 1, run_alive},        {"list", 0, 0, run_list},
    {"run", 0, 0, run_agent},     {"fetch", 0, SIZE_MAX, run_fetch},
};

static const SiteSubcommand *choose_subcommand(CliWords words, SiteCall *call)
{
    const SiteSubcommand *chosen = SUBCOMMAND_TAKE(&words, SUBCOMMANDS);
    if (words.count < chosen->fewest_words || words.count > chosen->max_words)
        cli_usage_error("%s: wrong number of arguments", chosen->name);
    call->words = words;
    return chosen;
}

static const SiteSubcommand *parse(SiteCall *call, int argc, char **argv)
{
    const CliOption options[] = {
        {"address", 0, "HOST:PORT", "invite: where the neighbour reaches this catalogue",
         .text = &call->address},
        {"backup", 0, NULL, "link: use it only while primary links are down",
         .flag = &call->is_backup},
        {"format", 0, "FORMAT", "list: text (default) or json", .text = &call->format},
        {"timeout", 0, "SECONDS", "fetch: how long to wait for a site (default: 20)",
         .text = &call->timeout},
        CATALOG_OPTIONS(call->choice),
        {0},
    };
    const CliCommand command = {
        "invite [--address HOST:PORT] SITE\nlink [--backup] FILE|-\nunlink SITE\n"
        "accept SITE DIR|URL|links|none\nalive SITE\nlist [--format FORMAT]\nrun\n"
        "fetch [--timeout SECONDS] [SITE:COLLECTION/NAME]...",
        "Joins this site to others, so that tilefind and tileorder can be --federated.", options};
    const SiteSubcommand *chosen = choose_subcommand(cli_parse(&command, argc, argv), call);
    if ((call->address && chosen->run != run_invite) ||
        (call->is_backup && chosen->run != run_link) || (call->format && chosen->run != run_list) ||
        (call->timeout && chosen->run != run_fetch))
        cli_usage_error("%s takes no such option", chosen->name);
    catalog_choose(&call->choice);
    return chosen;
}

int main(int argc, char **argv)
{
    SiteCall call = {0};
    TileError error;
    if (!parse(&call, argc, argv)->run(&call, &error))
        report_error(&error);
    catalog_close(&call.catalog);
    return console_finish();
}
