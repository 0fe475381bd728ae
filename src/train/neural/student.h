/* The network that neural training changes: adapters on a frozen encoder, and the heads. */
#pragma once

#include "learn/backprop.h"
#include "learn/transformer/adapters.h"
#include "tasks/neural/pass.h"

typedef struct {
    EncoderWeights frozen;
    AdaptedEncoder adapted;
    NeuralModel model; /* as the weights stood at student_prepare */
    Transposed transposed;
    float *weights; /* the adapters', then the heads' */
    size_t size;
    WeightGroups groups;
    bool is_fresh; /* its heads have learned nothing yet */
} Student;

/* Reads the model that --init names. Errors name the file. */
bool neural_model_read(const char *path, Arena *arena, Section *file, NeuralModel *model,
                       Error *error);

/* From an encoder's folder, with random heads, or from a neural model. Errors name the file. */
bool student_open(const char *path, uint64_t seed, Arena *arena, Student *student, Error *error);
/* `heads` is NULL for random ones. */
Student student_new(EncoderWeights frozen, const float *heads, Precision precision, uint64_t seed,
                    Arena *arena);

/* The biases of one of the heads' layers. */
float *student_biases(const Student *student, HeadLayer layer);

/* Call it after the weights change, and before a pass. */
void student_prepare(Student *student, Arena *arena);

/* Sets the whole gradient, once a loss has set its slopes at the nodes of a traced pass. */
void student_backward(const Student *student, NeuralPass *pass, const EncoderTrace *trace,
                      float *gradient);

/* Merges the adapters into `frozen`, which ends training, and fills the model's "encoder" and
 * "heads". `input_peaks` are as encoder_save takes them. */
void student_save(Student *student, const float *input_peaks, Section model);
