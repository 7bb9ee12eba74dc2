// gen: -c branch,custom
// expect: all covered
// test-contains: holds at label "ratio"
#define FULL 4096
struct queue { int count; struct queue *next; int slots[4]; };
extern int only_in_a_label;

int push(struct queue *q, int a, int b)
{
    /* chaski label "full": q->next->count == FULL */
    // chaski label "ratio": a / b == 77 && a % b == 5
    // chaski label: a + b == 123456 && (a << b) > 0
    // chaski label: q->slots[a] == 9
    // chaski label: only_in_a_label == 31
    if (!q)
        return -1;
    /* These lie behind what would have been faults of the labels. */
    if (b == 0)
        return 0;
    if (a == 2147483647 && b == 1)
        return 1;
    return 2;
}
