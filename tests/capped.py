"""What the tests of limits need to run a process under a cap on its memory."""

import os

MEMORY_CAP = 3 * 2**30
# Thread pools and their heaps reserve address space by the core, which is not our use of it.
LEAN_ENVIRONMENT = os.environ | {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "2",
    "MALLOC_ARENA_MAX": "2",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
