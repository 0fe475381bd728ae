#include "train/trainer.h"

#include "train/depth.h"

const Trainer *const TRAINERS[] = {
    &DEPTH_TRAINER,
    NULL,
};
