#include "tasks/scene/published/signature.h"

#include "features/weibull.h"
#include "image/colour.h"

#include <string.h>

static const struct {
    const char *name;
    int dims, weibull_levels;
} KINDS[SIGNATURE_COUNT] = {
    [SIGNATURE_GLOBAL] = {"global", GABOR_FILTERS, 0},
    [SIGNATURE_CORRELATIONS] = {"correlations", GABOR_PAIR_DIMS, 0},
    [SIGNATURE_LOCAL] = {"local", GABOR_LOCAL_DIMS, 0},
    [SIGNATURE_WEIBULL] = {"weibull", WEIBULL_DIMS, 1},
    [SIGNATURE_PYRAMID] = {"pyramid", WEIBULL_MOST_LEVELS *WEIBULL_DIMS, WEIBULL_MOST_LEVELS},
    [SIGNATURE_GIST] = {"gist", GABOR_LOCAL_DIMS, 0},
};

Signature signature_new(SignatureKind kind, Arena *arena) {
    return (Signature){.kind = kind,
                       .bank = KINDS[kind].weibull_levels ? NULL : gabor_bank_new(arena)};
}

const char *signature_name(SignatureKind kind) {
    return KINDS[kind].name;
}

int signature_dims(SignatureKind kind) {
    return KINDS[kind].dims;
}

bool signature_load(Section model, Arena *arena, Signature *signature, Error *error) {
    Section section;
    const char *name;
    if (!section_find(model, "features", &section, error) ||
        !json_fields(section.json, error, "{s:s}", "signature", &name))
        return false;
    for (SignatureKind kind = 0; kind < SIGNATURE_COUNT; kind++) {
        if (strcmp(name, KINDS[kind].name) == 0) {
            *signature = signature_new(kind, arena);
            return projection_load(section, KINDS[kind].dims, &signature->projection, error);
        }
    }
    return fail(error, "unknown signature \"%s\"", name);
}

void signature_save(const Signature *signature, Section model) {
    Section section = section_add(model, "features");
    section_set(section, "{s:s, s:i}", "signature", KINDS[signature->kind].name, "components",
                signature->projection.components);
    projection_save(&signature->projection, section);
}

float *signature_measure(const Signature *signature, Image photo, Arena *arena) {
    float *values = NEW(arena, float, KINDS[signature->kind].dims);
    Plane grey = image_grey(photo, arena);
    if (!signature->bank) {
        weibull_features(grey, KINDS[signature->kind].weibull_levels, values, arena);
        return values;
    }
    GaborResponse response = gabor_respond(signature->bank, grey, arena);
    if (signature->kind == SIGNATURE_GLOBAL)
        gabor_global_energy(&response, values);
    else if (signature->kind == SIGNATURE_CORRELATIONS)
        gabor_correlations(&response, values, arena);
    else if (signature->kind == SIGNATURE_LOCAL)
        gabor_local_energy(&response, values);
    else
        gabor_gist(&response, values);
    return values;
}

float *signature_reduced(const Signature *signature, Image photo, Arena *arena) {
    float *reduced = NEW(arena, float, signature->projection.components);
    project(&signature->projection, signature_measure(signature, photo, arena), reduced);
    return reduced;
}
