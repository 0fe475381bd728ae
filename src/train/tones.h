/* Changes of colour for training. */
#pragma once

#include "base/random.h"

/* Another exposure, tone curve and white balance, as a table for each channel. */
void random_tones(Random *random, uint8_t tones[3][256]);
