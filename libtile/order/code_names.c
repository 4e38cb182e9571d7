#include "order/code_names.h"

static json_t *plug_in_code(const Manifest *manifest, Fingerprint print)
{
    char text[FINGERPRINT_TEXT_SIZE];
    return json_sprintf("%s@%ld#%s", manifest->name, manifest->version,
                        fingerprint_text(print, text));
}

static json_t *built_in_code(const Manifest *manifest, long revision)
{
    return json_sprintf("%s@%ld#r%ld", manifest->name, manifest->version, revision);
}

json_t *code_name_required(const Recipe *recipe)
{
    const Manifest *manifest = recipe->manifest;
    return recipe->algorithm->is_built_in ? built_in_code(manifest, manifest->revision)
                                          : plug_in_code(manifest, recipe->code);
}

// A built-in algorithm stands in for its earlier revisions, so that orders outlast an upgrade. A
// plug-in whose files cannot be read offers no code.
static void add_offered(const Algorithm *algorithm, json_t *names)
{
    const Manifest *manifest = &algorithm->manifest;
    Fingerprint print;
    json_array_append_new(names, json_sprintf("%s@%ld", manifest->name, manifest->version));
    if (!algorithm->is_built_in && algorithm_fingerprint(algorithm, &print, &(TileError){0}))
        json_array_append_new(names, plug_in_code(manifest, print));
    for (long revision = manifest->revision; algorithm->is_built_in && revision > 0; revision--)
        json_array_append_new(names, built_in_code(manifest, revision));
}

json_t *code_names_offered(const AlgorithmRegistry *registry)
{
    json_t *names = json_array();
    for (size_t i = 0; i < registry->count; i++) {
        const Algorithm *algorithm = &registry->items[i];
        const Manifest *manifest = &algorithm->manifest;
        TileError shadowed;
        if (!algorithm->fault &&
            registry_find(registry, manifest->name, manifest->version, &shadowed) == algorithm)
            add_offered(algorithm, names);
    }
    return names;
}
