/* A user of strata.h alone: many threads share each model named on the command line, each with
 * another layout of the same pixels, and all must get the same files. */
#include "library_user.h"

#include <pthread.h>

enum { WIDTH = 150, HEIGHT = 110, PADDING = 7, THREADS = 4, ROUNDS = 2 };

typedef struct {
    const strata_model *model;
    strata_format format;
    strata_result *result;
    uint8_t pixels[HEIGHT * (4 * WIDTH + PADDING)];
} Caller;

/* Odd formats are stored bottom-up. */
static strata_image draw(Caller *caller) {
    int channels = caller->format >= STRATA_RGBA ? 4 : 3;
    bool is_reversed = caller->format % 2;
    ptrdiff_t stride = (ptrdiff_t)(is_reversed ? -1 : 1) * (channels * WIDTH + PADDING);
    uint8_t *top = caller->pixels + (is_reversed ? -stride * (HEIGHT - 1) : 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            draw_pixel(x, y, is_reversed, top + y * stride + x * channels);
    return (strata_image){top, WIDTH, HEIGHT, stride, caller->format};
}

static void *predict(void *context) {
    Caller *caller = context;
    strata_image image = draw(caller);
    strata_options options = {.threads = 1, .uncertainty = true};
    for (int round = 0; round < ROUNDS; round++)
        CHECK(strata_predict(caller->model, &image, &options, caller->result, NULL));
    return NULL;
}

/* The result holds these tasks' answers and no others. */
static void check_answer(const char *tasks, const strata_result *result) {
    if (!strcmp(tasks, "all"))
        tasks = "order edges depth scale stage";
    CHECK(!strata_depth(result) == !strstr(tasks, "depth"));
    CHECK(!strata_edges(result) == !strstr(tasks, "edges"));
    CHECK((strata_number(result, "mean_depth") > 0) == !!strstr(tasks, "scale"));
    CHECK(!strata_text(result, "stage") == !strstr(tasks, "stage"));
    for (int i = 0; strstr(tasks, "order") && i < WIDTH * HEIGHT; i++)
        CHECK(strata_layer(result, strata_segments(result)[i]) >= 0);
    CHECK(strata_layer(result, -5) == -1);
}

static void check_choice(Caller *caller) {
    strata_error error;
    strata_image image = draw(caller);
    strata_result *result = caller->result;
    CHECK(!strata_result_set_tasks(result, "depth,colour", &error) &&
          strstr(error.message, "'colour'"));
    CHECK(strata_result_set_tasks(result, "scale,depth", NULL));
    bool done = strata_predict(caller->model, &image, NULL, result, &error);
    CHECK(done == (strata_model_method(caller->model, "scale") &&
                   strata_model_method(caller->model, "depth")));
    if (done) {
        check_answer("scale depth", result);
        CHECK(strata_number(result, "scale.sigma") == strata_number(result, "sigma"));
        CHECK(isnan(strata_number(result, "depth.sigma")));
        const void *map = strata_encode(result, "npy", NULL, NULL);
        CHECK(map && map == strata_encode(result, "depth.npy", NULL, NULL));
        CHECK(!strata_encode(result, "order.json", NULL, NULL));
        CHECK(!strata_encode(result, "json", NULL, &error) && strstr(error.message, "several"));
    } else {
        CHECK(strstr(error.message, "not for"));
    }
    CHECK(strata_result_set_tasks(result, NULL, NULL));
}

/* The callers of STRATA_RGBA and STRATA_BGRA left alpha at 0, and it was ignored. */
static void check_cutout(Caller *caller) {
    strata_image image = draw(caller);
    image.format = caller->format == STRATA_RGBA ? STRATA_RGBA_CUTOUT : STRATA_BGRA_CUTOUT;
    CHECK(!strata_predict(caller->model, &image, NULL, caller->result, NULL));
    for (int y = 60; y < HEIGHT; y++)
        for (int x = 0; x < y; x++)
            ((uint8_t *)image.pixels)[y * image.stride + 4 * x + 3] = UINT8_MAX;
    CHECK(strata_predict(caller->model, &image, NULL, caller->result, NULL));
    const float *depth = strata_depth(caller->result);
    CHECK(!depth || (isfinite(depth[100 * WIDTH + 99]) && isinf(depth[100 * WIDTH + 100])));
}

static void check_refusals(Caller *caller) {
    strata_error error;
    strata_image image = draw(caller);
    image.stride = 5;
    CHECK(!strata_predict(caller->model, &image, NULL, caller->result, &error));
    CHECK(strstr(error.message, "stride"));
    CHECK(!strata_depth(caller->result) && !strata_encode(caller->result, "json", NULL, NULL));
    CHECK(!strata_predict(caller->model, NULL, NULL, caller->result, NULL));
    CHECK(!strata_model_from_memory("PK", 2, &error) && *error.message);
}

static strata_model *from_memory(const char *path) {
    static char bytes[1 << 25];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    strata_model *model =
        strata_model_from_memory(bytes, fread(bytes, 1, sizeof bytes, file), NULL);
    fclose(file);
    memset(bytes, 0, sizeof bytes);
    CHECK(model);
    return model;
}

static void share(const char *path) {
    static Caller callers[THREADS];
    pthread_t threads[THREADS];
    strata_model *model = from_memory(path);
    const char *task = strata_model_task(model), *output = main_output(model);
    for (int i = 0; i < THREADS; i++) {
        callers[i] = (Caller){model, (strata_format)i, strata_result_new(), {0}};
        CHECK(!pthread_create(&threads[i], NULL, predict, &callers[i]));
    }
    size_t first_size = 0, size;
    const void *first = NULL;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        check_answer(task, callers[i].result);
        const void *file = strata_encode(callers[i].result, output, &size, NULL);
        first = i ? first : file;
        first_size = i ? first_size : size;
        CHECK(file && first && size && size == first_size && !memcmp(file, first, size));
    }
    check_choice(&callers[0]);
    check_cutout(&callers[STRATA_RGBA]);
    check_cutout(&callers[STRATA_BGRA]);
    check_refusals(&callers[0]);
    for (int i = 0; i < THREADS; i++)
        strata_result_free(callers[i].result);
    printf("%s\n", task);
    strata_model_free(model);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        share(argv[i]);
    return 0;
}
