#include "train/trainer.h"

#include "train/depth.h"
#include "train/scale.h"
#include "train/stage.h"

const Trainer *const TRAINERS[] = {
    &DEPTH_TRAINER,
    &SCALE_TRAINER,
    &STAGE_TRAINER,
    NULL,
};
