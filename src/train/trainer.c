#include "train/trainer.h"

const Trainer *const TRAINERS[] = {
    &ORDER_TRAINER, &EDGES_TRAINER, &DEPTH_TRAINER, &SCALE_TRAINER,
    &STAGE_TRAINER, &ALL_TRAINER,   NULL,
};
