#include "train/trainer.h"

#include "train/depth.h"
#include "train/edges.h"
#include "train/order.h"
#include "train/scale.h"
#include "train/stage.h"

const Trainer *const TRAINERS[] = {
    &ORDER_TRAINER, &EDGES_TRAINER, &DEPTH_TRAINER, &SCALE_TRAINER, &STAGE_TRAINER, NULL,
};
