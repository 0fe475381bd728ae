/* The options that ordering's methods share. */
#pragma once

#include "base/option.h"
#include "train/order/ranker.h"

typedef struct {
    double c;          /* 0 to choose it */
    const char *edges; /* for edges_embed */
} OrderSettings;

/* The rows of a table, for settings that hold OrderSettings at the offset `at`. */
#define ORDER_OPTION_ROWS(at)                                                                      \
    {"C",                                                                                          \
     "VALUE",                                                                                      \
     "the SVMs' C (default: chosen on held-out data)",                                             \
     OPTION_REAL,                                                                                  \
     (at) + offsetof(OrderSettings, c),                                                            \
     .least = 1e-6,                                                                                \
     .most = 1e9},                                                                                 \
    {                                                                                              \
        "edges", "MODEL|none",                                                                     \
            "reuse this boundary detector, or make a model for given masks only (default: train "  \
            "one)",                                                                                \
            OPTION_TEXT, .offset = (at) + offsetof(OrderSettings, edges)                           \
    }

extern const Option ORDER_OPTIONS[];

/* Refuses --C for a model without an SVM. */
bool order_check(const OrderSettings *settings, bool has_svm, Error *error);

/* Those of the methods with a ranker. */
typedef struct {
    OrderSettings order;
    bool no_structure, occlusion;
} RankerChoices;

#define RANKER_OPTION_ROWS(at)                                                                     \
    ORDER_OPTION_ROWS(at),                                                                         \
        {"no-structure", NULL, "leave out the structured SVM", OPTION_FLAG,                        \
         .offset = (at) + offsetof(RankerChoices, no_structure)},                                  \
    {                                                                                              \
        "occlusion", NULL,                                                                         \
            "learn which segment hides which, from jumps in depth and from `ground`", OPTION_FLAG, \
            .offset = (at) + offsetof(RankerChoices, occlusion)                                    \
    }

static inline Truth chosen_truth(const RankerChoices *choices) {
    return choices->occlusion ? TRUTH_OCCLUSION : TRUTH_STATED;
}

/* Without a detector or a network. */
static inline RankerSettings chosen_ranker(const char *method, const RankerChoices *choices) {
    return (RankerSettings){method, .truth = chosen_truth(choices),
                            .structured = !choices->no_structure, .c = choices->order.c};
}
