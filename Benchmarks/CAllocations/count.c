#include "CAllocations.h"

#include <errno.h>
#include <stddef.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
static long count;

long allocation_count(void) { return count; }
void *malloc(size_t size) { return count++, __libc_malloc(size); }
void *calloc(size_t number, size_t size) { return count++, __libc_calloc(number, size); }
void *realloc(void *old, size_t size) { return count++, __libc_realloc(old, size); }
int posix_memalign(void **result, size_t alignment, size_t size) {
  return count++, (*result = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}
