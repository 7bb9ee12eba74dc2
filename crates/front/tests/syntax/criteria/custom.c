// criteria: custom
#include <math.h>
#include <stddef.h>
#include <stdio.h>

#define LIMIT 3
#define pc_label(...)
#define CHASKI_LABEL(predicate, name) ((void)0)
#define STEP(v) do { pc_label(v == 1, 7); v++; } while (0)

struct node { struct node *next; int n; union { int cells[2]; char tag; }; };

static int pointers(const struct node *p, const char text[], int at)
{
    /* chaski label "second": p->next->n == LIMIT */
//+ p->next->n == LIMIT holds at label "second"
    // chaski label: !p->next->next->n
//- !p->next->next->n holds
    // chaski label: p->cells[at] == 0 && at > 1
//- p->cells[at] == 0 && at > 1 holds
    // chaski label: &p->cells[at] > p->cells && at == 2
//+ &p->cells[at] > p->cells && at == 2 holds
    // chaski label: at == 2 && text[at] == 'c' && *text == 'a'
//+ at == 2 && text[at] == 'c' && *text == 'a' holds
    // chaski label: offsetof(struct node, n) == sizeof p && isnan(at / 0.0)
//+ offsetof(struct node, n) == sizeof p && isnan(at / 0.0) holds
    return at;
}

static int places(int n)
{
    __label__ again;
    if (n == 9)
        pc_label(n != 9, 1, "DC");
//- n != 9 holds at label 1, "DC"
    else /* chaski label: n == 0 */
//+ n == 0 holds
        STEP(n);
//- n == 1 holds at label 7
again:
    CHASKI_LABEL(n == 2, "looped");
//+ n == 2 holds at label "looped"
    switch (n) {
    case 1: /* chaski label "fell": n == 2 */
//- n == 2 holds at label "fell"
    case 2:
        STEP(n);
//+ n == 1 holds at label 7
        goto again;
    }
#undef LIMIT
#define LIMIT 5
    for (int i = 0; i < 2; i++) {
        n += ({ /* chaski label: i == 1 */ 1; });
//+ i == 1 holds
        // chaski label: n == LIMIT
//+ n == LIMIT holds
    }
    return n + __LINE__;
    // chaski label: 1
//- 1 holds
}

int main(void)
{
    struct node last = {0, 3}, first = {&last};
    printf("%d %d ", pointers(NULL, NULL, 2), pointers(&first, "abc", 2));
    printf("%d %d %d\n", pointers(&last, "", 0), places(0), places(9));
    return 0;
}
