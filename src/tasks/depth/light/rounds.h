/* The joint method's rounds of boosted trees. Each round has its own features, which read the
 * coarse estimate and the answers of the rounds before it. */
#pragma once

#include "model/trees.h"
#include "tasks/depth/light/coarse.h"
#include "tasks/depth/light/columns.h"

enum { ROUND_SUMMARY, ROUND_POINTS, ROUND_ERROR, ROUND_COUNT };

/* All that the joint method learns itself. The coarse heads have no forests. */
typedef struct {
    CoarseNetworks coarse;
    const Forest *forests[HEAD_COUNT][MEMBERS];
} Heads;

typedef struct {
    Head first, end;
    int dims;
    void (*features)(const Evidence *evidence, Columns *columns);
} Round;

extern const Round ROUNDS[ROUND_COUNT];

/* One row for each cell, or a single row in the summary round. */
const Columns *round_features(int round, const Evidence *evidence, Arena *arena);

/* Fills in a round's answers. `members` has a bit for each member that is to be asked. */
void round_answer(int round, const Heads *heads, unsigned members, Evidence *evidence,
                  Arena *scratch);

/* Of a head that has forests. */
const char *head_name(Head head);

void heads_save(const Heads *heads, Section section);
bool heads_load(Section section, Arena *arena, Heads *heads, Error *error);
