#include "train/trainer.h"

#include "train/depth/trainer.h"
#include "train/edges/trainer.h"
#include "train/order/trainer.h"
#include "train/scale/trainer.h"
#include "train/stage/trainer.h"

const Trainer *const TRAINERS[] = {
    &ORDER_TRAINER, &EDGES_TRAINER, &DEPTH_TRAINER, &SCALE_TRAINER, &STAGE_TRAINER, NULL,
};
