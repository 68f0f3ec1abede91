/* A stand-in for the CUDA driver, which runs nothing and records what it is asked. */
#ifndef TESTS_RUNTIME_DEVICE_MOCK_DRIVER_H
#define TESTS_RUNTIME_DEVICE_MOCK_DRIVER_H

#include <stdint.h>

enum {
    MOCK_MAX_LAUNCHES = 16
};

typedef struct mock_launch {
    void *kernel, *stream, *workspace, *first_buffer;
    unsigned grid, block;
    int64_t columns, first_block;
    int stage;
} mock_launch;

typedef struct mock_state {
    int init_error, launch_error; /* What those calls return. */
    void *context;
    int modules, launch_count;
    mock_launch launches[MOCK_MAX_LAUNCHES];
} mock_state;

mock_state *mock_cuda(void);

#endif
