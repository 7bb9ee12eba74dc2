/* <stdlib.h>: sorting and searching, with the comparisons that glibc makes, in its order. */
#include "text.h"

typedef int Compare(const void *, const void *);
typedef int CompareWith(const void *, const void *, void *);

typedef struct {
    size_t size;
    /* One of these two is set. */
    Compare *compare;
    CompareWith *compare_with;
    void *context;
    char *scratch;
} Sort;

/* Merges the sorted runs from `start` to `middle` and from there to `end`. */
static void merge(const Sort *sort, char *start, char *middle, char *end)
{
    char *left = start, *right = middle, *out = sort->scratch;
    size_t size = sort->size;
    for (; left != middle && right != end; out += size) {
        int order = sort->compare_with ? sort->compare_with(left, right, sort->context)
                                       : sort->compare(left, right);
        if (order <= 0) {
            __builtin_memcpy(out, left, size);
            left += size;
        } else {
            __builtin_memcpy(out, right, size);
            right += size;
        }
    }
    /* What remains of the right run is already in place. */
    __builtin_memcpy(out, left, middle - left);
    __builtin_memcpy(start, sort->scratch, right - start);
}

static void merge_sort(const Sort *sort, char *start, size_t count)
{
    if (count < 2)
        return;
    char *middle = start + count / 2 * sort->size;
    merge_sort(sort, start, count / 2);
    merge_sort(sort, middle, count - count / 2);
    merge(sort, start, middle, start + count * sort->size);
}

static void sort_array(Sort *sort, void *array, size_t count)
{
    require_bytes(array, count * sort->size);
    if (count == 0 || sort->size == 0)
        return;
    /* Not from the heap, where it would count as one of the program's allocations. */
    char scratch[count * sort->size];
    sort->scratch = scratch;
    merge_sort(sort, array, count);
}

void qsort(void *array, size_t count, size_t size, Compare *compare)
{
    sort_array(&(Sort){.size = size, .compare = compare}, array, count);
}

void qsort_r(void *array, size_t count, size_t size, CompareWith *compare, void *context)
{
    sort_array(&(Sort){.size = size, .compare_with = compare, .context = context}, array, count);
}

void *bsearch(const void *key, const void *array, size_t count, size_t size, Compare *compare)
{
    size_t low = 0, high = count;
    require_pointer(array);
    while (low < high) {
        size_t middle = (low + high) / 2;
        char *element = (char *)array + middle * size;
        int order = compare(key, element);
        if (order == 0)
            return element;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
