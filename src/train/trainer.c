#include "train/trainer.h"

const Trainer *const TRAINERS[] = {
    NULL,
};
