// tileremove: frees tiles, withdraws bad scenes, and lets them in again.
#include "algorithm/named_files.h"
#include "archive/path.h"
#include "archive/withdrawn.h"
#include "base/file.h"
#include "base/inputs.h"
#include "base/options.h"
#include "base/report.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/console.h"
#include "index/removed.h"
#include "plan/sources.h"
#include "upkeep/remover.h"

typedef struct {
    CatalogChoice choice;
    bool force, withdraw, readmit, list;
    Remover remover;
    bool is_open;
} RemoveRun;

static bool open_remover(RemoveRun *run, const char *folder, TileError *error)
{
    run->is_open =
        open_archive(folder, &run->remover.archive, error) && remover_open(&run->remover, error);
    return run->is_open && remover_finish_withdrawals(&run->remover, error);
}

// The path's folder may have gone with its last tile, so the archive is looked for above that.
static bool open_for_path(RemoveRun *run, const char *absolute, TileError *error)
{
    char root[PATH_MAX];
    text_format(root, sizeof root, "%s", absolute);
    bool is_found = false;
    while (!run->choice.archive && !is_found && path_up(root))
        is_found = folder_is_archive(root);
    return open_remover(run, is_found ? root : choose_archive(run->choice.archive), error);
}

static bool take_tile(RemoveRun *run, const char *path, const char *absolute, TileError *error)
{
    Remover *remover = &run->remover;
    const Archive *archive = &remover->archive;
    StoredFile tile;
    if (!stored_of_path(archive, absolute, &tile) || tile.kind != STORED_TILE)
        return fail(error, "%s: is not the path of a tile in the archive %s", path,
                    name_of_archive(archive));
    bool is_cut = stored_is_cut_tile(&tile);
    if (run->withdraw && !is_cut && plan_is_stack_name(&tile.name.scene))
        return fail(error, "%s: is a stack of many scenes; give a tile of the scene to withdraw",
                    path);
    if (run->withdraw && !remover_knows_scene(remover, &tile))
        return fail(error, "%s: the archive has no such tile or scene", path);
    if (run->withdraw)
        return remover_withdraw(remover, &tile.name, error);
    if (is_cut && !run->force)
        return fail(error, "%s: is a cut tile, which only its package can bring back; add --force",
                    path);
    return remover_expire(remover, &tile, error);
}

// Links within the archive are kept: a collection may lie on another disk, and removing a link to a
// tile must not remove that tile.
static bool resolve_up_to_archive(const char *given, char out[PATH_MAX], TileError *error)
{
    char path[PATH_MAX];
    char root[PATH_MAX];
    char resolved[PATH_MAX];
    StoredFile tile;
    if (!named_file_absolute(NULL, given, path, error) || !path_format(root, error, "%s", path))
        return false;
    while (path_up(root)) {
        const char *rest = path + strlen(root);
        if (*rest == '/' && stored_parse_relative_path(rest + 1, &tile) && folder_is_archive(root))
            return path_absolute(root, resolved, error) &&
                   path_format(out, error, "%s%s", resolved, rest);
    }
    return path_absolute(path, out, error);
}

static bool take_tiles(RemoveRun *run, CliWords operands, TileError *error)
{
    Inputs inputs;
    cli_open_inputs(&inputs, operands, "tiles");
    for (const char *path; (path = inputs_next(&inputs));) {
        char absolute[PATH_MAX];
        if (!resolve_up_to_archive(path, absolute, error)) {
            report_error(error);
            continue;
        }
        if (!run->is_open && !open_for_path(run, absolute, error))
            return false;
        if (!take_tile(run, path, absolute, error))
            report_error(error);
    }
    // With no tile, there may still be a withdrawal to finish.
    const char *folder = choose_archive(run->choice.archive);
    return run->is_open || !folder_is_archive(folder) || open_remover(run, folder, error);
}

static bool readmit(RemoveRun *run, CliWords names, TileError *error)
{
    if (!open_remover(run, choose_archive(run->choice.archive), error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        SceneName scene;
        if (!scene_name_parse(names.items[i], &scene, error) ||
            !remover_readmit(&run->remover, &scene, error))
            report_error(error);
    }
    return true;
}

static bool list_withdrawn(const RemoveRun *run, TileError *error)
{
    Archive archive;
    if (!open_archive(choose_archive(run->choice.archive), &archive, error))
        return false;
    StringList names = {0};
    bool ok = withdrawn_scenes(&archive, &names, error);
    for (size_t i = 0; i < names.count; i++)
        report_result(names.items[i]);
    list_free(&names);
    return ok;
}

static CliWords parse(RemoveRun *run, int argc, char **argv)
{
    const CliOption options[] = {
        {"dry-run", 'n', NULL, "print the paths that would go, and remove nothing",
         .flag = &run->remover.is_dry_run},
        {"force", 0, NULL, "free cut tiles too", .flag = &run->force},
        {"withdraw", 0, NULL, "remove the tiles' scenes and all that was made from them",
         .flag = &run->withdraw},
        {"readmit", 0, NULL, "let tilecut cut these withdrawn scenes again", .flag = &run->readmit},
        {"list", 0, NULL, "print the withdrawn scenes", .flag = &run->list},
        CATALOG_OPTIONS(run->choice),
        {0},
    };
    const CliCommand command = {
        "[-n] [--force] [TILE]...\n[-n] --withdraw [TILE]...\n--readmit SCENE...\n--list",
        "Frees tiles and their entries in the index; what was made from them stays valid.\n"
        "With no TILE, reads paths on standard input.",
        options};
    CliWords operands = cli_parse(&command, argc, argv);
    catalog_choose(&run->choice);
    if (run->withdraw + run->readmit + run->list > 1)
        cli_usage_error("give only one of --withdraw, --readmit and --list");
    if (run->readmit && operands.count == 0)
        cli_usage_error("--readmit needs a scene's name; --list shows them");
    if (run->list && operands.count > 0)
        cli_usage_error("--list takes no operand");
    return operands;
}

int main(int argc, char **argv)
{
    RemoveRun run = {0};
    CliWords operands = parse(&run, argc, argv);
    TileError error;
    bool ok = run.list ? list_withdrawn(&run, &error)
                       : (run.readmit ? readmit : take_tiles)(&run, operands, &error);
    remover_close(&run.remover);
    if (!ok || (run.is_open && !run.remover.is_dry_run &&
                !removed_tell_catalog(&run.remover.archive, run.choice.url, &error)))
        report_error(&error);
    return console_finish();
}
