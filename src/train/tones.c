#include "train/tones.h"

#include "base/numeric.h"

void random_tones(Random *random, uint8_t tones[3][256]) {
    float gamma = expf((float)random_between(random, -0.3, 0.3)), gains[3];
    double exposure = random_between(random, -0.25, 0.15);
    for (int channel = 0; channel < 3; channel++)
        gains[channel] = 255 * expf((float)(exposure + random_between(random, -0.08, 0.08)));
    for (int level = 0; level < 256; level++) {
        float tone = powf((float)level / 255, gamma);
        for (int channel = 0; channel < 3; channel++)
            tones[channel][level] = (uint8_t)lrintf(MIN(gains[channel] * tone, 255));
    }
}
