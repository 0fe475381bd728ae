/* host_program HABIT MODEL...: a program with a habit of its own that embeds the library, and must
 * get the answers that it got without the habit. */
#include "library_user.h"

#include <fftw3.h>
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 320, HEIGHT = 240, PATIENCE_SECONDS = 60 };

static uint8_t pixels[HEIGHT][WIDTH][3];
static int32_t segments[HEIGHT][WIDTH];
static const char *const OUTPUTS[] = {"npy", "png", "json", "preview", "dot", "ply", "glb"};

/* Predicts with a model newly opened, and hashes every file. */
static uint64_t answer(const char *path) {
    strata_model *model = strata_model_open(path, NULL);
    strata_result *result = strata_result_new();
    strata_image image = {**pixels, WIDTH, HEIGHT, 0, STRATA_RGB};
    strata_anchor near = {160, 220, 0.4}; /* so that the preview's scale has fractions */
    strata_options options = {
        .threads = 2, .segments = *segments, .anchors = &near, .anchor_count = 1};
    CHECK(model && strata_predict(model, &image, &options, result, NULL));
    CHECK(strata_encode(result, main_output(model), NULL, NULL));
    uint64_t hash = 0;
    for (size_t i = 0, size; i < sizeof OUTPUTS / sizeof *OUTPUTS; i++) {
        const uint8_t *file = strata_encode(result, OUTPUTS[i], &size, NULL);
        CHECK(strata_encode(result, OUTPUTS[i], NULL, NULL) == file); /* and so takes no memory */
        for (size_t at = 0; file && at < size; at++)
            hash = 31 * hash + file[at];
    }
    strata_result_free(result);
    strata_model_free(model);
    return hash;
}

typedef struct {
    const char *path;
    uint64_t hash;
} Usual;

static void *check_answer(void *context) {
    const Usual *usual = context;
    CHECK(answer(usual->path) == usual->hash);
    return NULL;
}

static void fork_twice(Usual *usual) {
    for (int round = 0, status; round < 2; round++) {
        pid_t child = fork();
        if (!child) {
            alarm(PATIENCE_SECONDS);
            check_answer(usual);
            int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
            threads++;
            _exit(threads != 2);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        check_answer(usual);
    }
}

static atomic_bool finished;

static void *plan_until_finished(void *unused) {
    static fftwf_complex values[1 << 16];
    for (int round = 0; !finished; round++)
        fftwf_destroy_plan(fftwf_plan_dft_2d(48 + round % 199, 48 + round % 193, values, values,
                                             FFTW_FORWARD, FFTW_ESTIMATE));
    return unused;
}

static void plan_meanwhile(Usual *usual) {
    pthread_t planner;
    finished = false;
    CHECK(!pthread_create(&planner, NULL, plan_until_finished, NULL));
    for (int round = 0; round < 25; round++)
        strata_model_free(strata_model_open(usual->path, NULL));
    check_answer(usual);
    finished = true;
    pthread_join(planner, NULL);
}

static void use_a_small_stack(Usual *usual) {
    pthread_attr_t small;
    pthread_t thread;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
    CHECK(!pthread_attr_setguardsize(&small, 1 << 20)); /* that no large frame can step over */
    CHECK(!pthread_create(&thread, &small, check_answer, usual));
    pthread_join(thread, NULL);
}

static void use_decimal_commas(Usual *usual) {
    CHECK(setlocale(LC_ALL, ""));
    check_answer(usual);
    CHECK(!strcmp(localeconv()->decimal_point, ","));
    CHECK(setlocale(LC_ALL, "C"));
}

int main(int argc, char **argv) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            draw_pixel(x / 2, y / 2, false, pixels[y][x]);
            segments[y][x] = pixels[y][x][0] + pixels[y][x][2];
        }
    }
    for (int i = 2; i < argc; i++) {
        Usual usual = {argv[i], answer(argv[i])};
        if (!strcmp(argv[1], "fork"))
            fork_twice(&usual);
        else if (!strcmp(argv[1], "fftw"))
            plan_meanwhile(&usual);
        else if (!strcmp(argv[1], "stack"))
            use_a_small_stack(&usual);
        else
            use_decimal_commas(&usual);
        puts(argv[i]);
        fflush(stdout);
    }
    return 0;
}
