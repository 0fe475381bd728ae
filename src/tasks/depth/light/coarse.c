#include "tasks/depth/light/coarse.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "model/graph.h"

#include <string.h>

/* Steps of an input byte to a unit, which is about a standard deviation. */
static const float UNIT = 32;
enum { BLOCK_PIXELS = COARSE_BLOCK * COARSE_BLOCK, PIXEL_INPUTS = BLOCK_PIXELS + 5 };

const CoarseUnit COARSE_UNITS[COARSE_HEADS] = {
    [COARSE_SKY] = {-2, 3},     [COARSE_GROUND] = {0, 3},   [COARSE_BELOW_HORIZON] = {0, 3},
    [COARSE_IS_ROOM] = {0, 3},  [COARSE_LEVEL] = {2.5f, 2}, [COARSE_ROOM] = {1, 1},
    [COARSE_SHAPE] = {0, 1.5f},
};

Network coarse_network(void) {
    static const Layer LAYERS[] = {
        {COARSE_INPUTS, 32, ENTRY_SAME, 0},
        {32, 32, ENTRY_HALVED, 0},
        {32, 32, ENTRY_SAME, 0},
        {32, 48, ENTRY_HALVED, 0},
        {48, 48, ENTRY_SAME, 0},
        {48, 48, ENTRY_HALVED, 0},
        {48, 48, ENTRY_SAME, 0},
        {48, 48, ENTRY_SAME, 0},
        {48, 32, ENTRY_DOUBLED, 4},
        {32, 32, ENTRY_DOUBLED, 2},
        {32, 16, ENTRY_DOUBLED, 0},
        {16, 16, ENTRY_SAME, 0},
    };
    return (Network){COUNT_OF(LAYERS), LAYERS, NULL};
}

Augmentation augmentation_none(void) {
    return (Augmentation){0, 0, 1, 1, {1, 1, 1}, 1, 1};
}

Augmentation augmentation_mirrored(Augmentation augmentation) {
    augmentation.left += augmentation.width;
    augmentation.width = -augmentation.width;
    return augmentation;
}

/* Which of `count` lies under the centre of each of `steps` steps through a span. */
static void find_under(float start, float span, int steps, int count, int *under) {
    for (int i = 0; i < steps; i++) {
        int index = (int)((start + span * ((float)i + 0.5f) / (float)steps) * (float)count);
        under[i] = CLAMP(index, 0, count - 1);
    }
}

void augmentation_cells(Augmentation augmentation, Size grid, uint16_t cells[COARSE_CELLS]) {
    int columns[COARSE_WIDTH], rows[COARSE_HEIGHT];
    find_under(augmentation.left, augmentation.width, COARSE_WIDTH, grid.width, columns);
    find_under(augmentation.top, augmentation.height, COARSE_HEIGHT, grid.height, rows);
    for (int y = 0; y < COARSE_HEIGHT; y++)
        for (int x = 0; x < COARSE_WIDTH; x++)
            *cells++ = (uint16_t)(rows[y] * grid.width + columns[x]);
}

typedef struct {
    const uint8_t *thumbnail;
    int columns[THUMBNAIL_WIDTH], rows[THUMBNAIL_HEIGHT];
    float tones[3][256];
} Pixels;

/* A block's brightness, as the detail about its mean and that mean, and its halves' colours. */
static INLINE void read_block(const Pixels *pixels, int x, int y, float *out) {
    float mean = 0, blue[2] = {0}, red[2] = {0};
    for (int down = 0; down < COARSE_BLOCK; down++) {
        const uint8_t *row =
            pixels->thumbnail + 3 * THUMBNAIL_WIDTH * pixels->rows[COARSE_BLOCK * y + down];
        float sums[3] = {0};
        for (int across = 0; across < COARSE_BLOCK; across++) {
            const uint8_t *rgb = row + 3 * pixels->columns[COARSE_BLOCK * x + across];
            float own_red = pixels->tones[0][rgb[0]], own_blue = pixels->tones[2][rgb[2]];
            float grey = 0.3f * own_red + 0.59f * pixels->tones[1][rgb[1]] + 0.11f * own_blue;
            out[down * COARSE_BLOCK + across] = grey;
            sums[0] += own_red, sums[1] += grey, sums[2] += own_blue;
        }
        mean += sums[1] / BLOCK_PIXELS;
        red[down / 2] += sums[0] - sums[1];
        blue[down / 2] += sums[2] - sums[1];
    }
    for (int i = 0; i < BLOCK_PIXELS; i++) {
        float detail = out[i] - mean;
        out[i] = 3 * detail / (fabsf(detail) + 0.12f * (mean + 40));
    }
    out += BLOCK_PIXELS;
    *out++ = (mean - 120) / 50;
    for (int half = 0; half < 2; half++) {
        *out++ = blue[half] / (mean + 30);
        *out++ = red[half] / (mean + 30);
    }
}

static INLINE void read_cues(const Cues *cues, Augmentation augmentation, int cell, float *out) {
    const float(*values)[MOST_CELLS] = cues->values;
    int column = cell % cues->grid.width, row = cell / cues->grid.width;
    bool mirrored = augmentation.width < 0;
    *out++ = 4 * cues_ray_along(cues, AXIS_DOWN, column, row);
    *out++ = values[CUE_FINE_TEXTURE][cell] + augmentation.crispness - 4.5f;
    *out++ = 20 * augmentation.crispness * values[CUE_SHARPNESS][cell] - 1;
    *out++ = 1.5f * values[CUE_FIGURE][cell];
    *out++ = 3 * values[CUE_UPRIGHT_LINES][cell];
    *out++ = (mirrored ? -3.0f : 3.0f) * values[CUE_WALL_SLOPE][cell];
    *out++ = 2 * values[CUE_RELIEF][cell];
    *out++ = 3 * values[CUE_CUT_ACROSS][cell - (mirrored && column)];
    *out = 3 * values[CUE_CUT_DOWN][cell];
}

KERNEL static void read_cells(const Cues *cues, const Pixels *pixels, Augmentation augmentation,
                              const uint16_t *cells, CoarseInput *input) {
    for (int y = 0, i = 0; y < COARSE_HEIGHT; y++)
        for (int x = 0; x < COARSE_WIDTH; x++, i++) {
            float values[COARSE_INPUTS];
            read_block(pixels, x, y, values);
            values[PIXEL_INPUTS] = 3 * (((float)x + 0.5f) / COARSE_WIDTH - 0.5f);
            values[PIXEL_INPUTS + 1] = 3 * (((float)y + 0.5f) / COARSE_HEIGHT - 0.5f);
            read_cues(cues, augmentation, cells[i], values + PIXEL_INPUTS + 2);
            for (int k = 0; k < COARSE_INPUTS; k++)
                input->values[i][k] = (int8_t)CLAMP(values[k] * UNIT, -127, 127);
        }
}

void coarse_input(const Cues *cues, Augmentation augmentation, CoarseInput *input) {
    Pixels pixels = {.thumbnail = cues->thumbnail};
    find_under(augmentation.left, augmentation.width, THUMBNAIL_WIDTH, THUMBNAIL_WIDTH,
               pixels.columns);
    find_under(augmentation.top, augmentation.height, THUMBNAIL_HEIGHT, THUMBNAIL_HEIGHT,
               pixels.rows);
    for (int level = 0; level < 256; level++) {
        float tone = 255 * powf((float)level / 255, augmentation.gamma);
        for (int channel = 0; channel < 3; channel++)
            pixels.tones[channel][level] = MIN(augmentation.gains[channel] * tone, 255);
    }
    uint16_t cells[COARSE_CELLS];
    augmentation_cells(augmentation, cues->grid, cells);
    read_cells(cues, &pixels, augmentation, cells, input);
}

Tensor coarse_tensor(const CoarseInput *input, Arena *arena) {
    Tensor tensor = tensor_unset(COARSE_WIDTH, COARSE_HEIGHT, COARSE_INPUTS, arena);
    const int8_t *bytes = (const int8_t *)input;
#pragma omp simd
    for (size_t i = 0; i < sizeof *input; i++)
        tensor.values[i] = (float)bytes[i] / UNIT;
    return tensor;
}

static void add_output(Tensor output, Specialty specialty, bool mirrored, int shares,
                       Evidence *evidence, Arena *scratch) {
    Size grid = evidence->cues->grid;
    Plane answer = plane_new(scratch, COARSE_WIDTH, COARSE_HEIGHT);
    for (Head head = 0; head < COARSE_HEADS; head++) {
        if (specialty_of(head) != specialty)
            continue;
        CoarseUnit unit = COARSE_UNITS[head];
        for (int y = 0, i = 0; y < COARSE_HEIGHT; y++)
            for (int x = 0; x < COARSE_WIDTH; x++, i++)
                answer.values[i] =
                    unit.offset +
                    unit.scale * tensor_cell(output, mirrored ? COARSE_WIDTH - 1 - x : x, y)[head];
        evidence_add(evidence, head, plane_resize(answer, grid.width, grid.height, scratch),
                     shares);
    }
}

/* One network's pass over the view or its mirror image. */
typedef struct {
    const Network *network;
    Specialty specialty;
    bool mirrored;
    Tensor input, output;
} Forward;

static bool run_forward(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    Forward *pass = (Forward *)context + index;
    Tensor output = unet_forward(pass->network, pass->input, scratch);
    memcpy(pass->output.values, output.values, tensor_size(output) * sizeof(float));
    return true;
}

void coarse_answer(const CoarseNetworks *coarse, unsigned members, Evidence *evidence,
                   Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Forward passes[2 * MEMBERS * SPECIALTIES];
    int count = 0;
    CoarseInput *input = NEW(scratch, CoarseInput, 1);
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        coarse_input(evidence->cues,
                     mirrored ? augmentation_mirrored(augmentation_none()) : augmentation_none(),
                     input);
        Tensor tensor = coarse_tensor(input, scratch);
        for (int member = 0; member < MEMBERS; member++)
            for (Specialty specialty = 0; members >> member & 1 && specialty < SPECIALTIES;
                 specialty++)
                passes[count++] =
                    (Forward){&coarse->networks[member][specialty], specialty, mirrored, tensor,
                              tensor_unset(COARSE_WIDTH, COARSE_HEIGHT, LANES, scratch)};
    }
    if (!parallel_for(count, run_forward, passes, &(Error){0}))
        out_of_memory();
    for (int i = 0; i < count; i++)
        add_output(passes[i].output, passes[i].specialty, passes[i].mirrored, count / SPECIALTIES,
                   evidence, scratch);
    arena_rewind(scratch, mark);
}
