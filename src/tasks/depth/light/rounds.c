#include "tasks/depth/light/rounds.h"

#include "tasks/depth/light/features.h"

#include <assert.h>

const Round ROUNDS[ROUND_COUNT] = {
    [ROUND_SUMMARY] = {HEAD_IS_ROOM, HEAD_SKY, SUMMARY_DIMS, summary_features},
    [ROUND_POINTS] = {HEAD_SKY, HEAD_ERROR, POINT_DIMS, point_features},
    [ROUND_ERROR] = {HEAD_ERROR, HEAD_COUNT, ERROR_DIMS, error_features},
};

const char *head_name(Head head) {
    static const char *const NAMES[HEAD_COUNT] = {
        [HEAD_IS_ROOM] = "is_room", [HEAD_LEVEL] = "level", [HEAD_SKY] = "sky",
        [HEAD_ROOM] = "room",       [HEAD_SHAPE] = "shape", [HEAD_ERROR] = "error"};
    return NAMES[head];
}

const Columns *round_features(int round, const Evidence *evidence, Arena *arena) {
    Columns *columns = NEW(arena, Columns, 1);
    *columns = (Columns){.arena = arena,
                         .grid = round == ROUND_SUMMARY ? (Size){1, 1} : evidence->cues->grid};
    ROUNDS[round].features(evidence, columns);
    assert(columns->count == ROUNDS[round].dims);
    return columns;
}

void round_answer(int round, const Heads *heads, unsigned members, Evidence *evidence,
                  Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    const Columns *columns = round_features(round, evidence, scratch);
    Plane scores = plane_new(scratch, columns->grid.width, columns->grid.height);
    for (Head head = ROUNDS[round].first; head < ROUNDS[round].end; head++)
        for (int member = 0; member < MEMBERS; member++)
            if (members >> member & 1) {
                forest_predict_columns(heads->forests[head][member], columns->items, PIXELS(scores),
                                       scores.values, scratch);
                evidence_add(evidence, head, scores, __builtin_popcount(members));
            }
    arena_rewind(scratch, mark);
}

static const char *const MEMBER_NAMES[MEMBERS] = {"first", "second"};
static const char *const NETWORK_NAMES[SPECIALTIES] = {"open_sketch", "room_sketch"};

void heads_save(const Heads *heads, Section section) {
    for (int member = 0; member < MEMBERS; member++) {
        Section own = section_add(section, MEMBER_NAMES[member]);
        for (int i = 0; i < SPECIALTIES; i++)
            network_save(&heads->coarse.networks[member][i], section_add(own, NETWORK_NAMES[i]));
        for (Head head = COARSE_HEADS; head < HEAD_COUNT; head++)
            forest_save(heads->forests[head][member], section_add(own, head_name(head)));
    }
}

bool heads_load(Section section, Arena *arena, Heads *heads, Error *error) {
    for (int member = 0; member < MEMBERS; member++) {
        Section own, part;

        if (!section_find(section, MEMBER_NAMES[member], &own, error))
            return false;
        for (int i = 0; i < SPECIALTIES; i++) {
            Network *network = &heads->coarse.networks[member][i];
            *network = coarse_network();
            if (!section_find(own, NETWORK_NAMES[i], &part, error) ||
                !network_load(part, network, error))
                return false;
        }
        for (const Round *round = ROUNDS; round < ROUNDS + ROUND_COUNT; round++)
            for (Head head = round->first; head < round->end; head++)
                if (!section_find(own, head_name(head), &part, error) ||
                    !forest_load(part, round->dims, arena, &heads->forests[head][member], error))
                    return false;
    }
    return true;
}
