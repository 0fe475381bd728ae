/* Demand paging within a budget, for files that are mapped into memory.
 *
 * A paged region starts closed. Touching it faults, and the handler opens a window there; when the
 * open windows pass the budget, all are closed and their pages leave the process. So the bound
 * holds for any code that reads or writes the region. The kernel takes no such faults, so paged
 * memory must be copied before it goes to a system call. In gdb: handle SIGSEGV nostop noprint.
 *
 * A process has one such budget, as it has one handler. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Maps an open file, which may then be closed. NULL on failure, with errno set. */
void *paging_map(int descriptor, size_t size);
void paging_unmap(void *start);
bool paging_holds(const void *address);

/* Bytes of this process that are in memory. */
typedef struct {
    size_t all, of_files;
} Residence;
Residence paging_residence(void);

/* In bytes. A few megabytes are open however small it is. */
void paging_set_budget(size_t budget);
