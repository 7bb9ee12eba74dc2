/* <stdlib.h>: pseudo-random numbers, in glibc's sequences. */

/* Each word is the sum of those 3 and 31 places before it. */
enum { SHORT_LAG = 3, LONG_LAG = 31, WARM_UP = 10 * LONG_LAG };

static unsigned random_words[LONG_LAG];
static unsigned random_cursor;
static int random_is_seeded;

static unsigned advance_random(void)
{
    unsigned recent = random_cursor;
    random_cursor = (recent + 1) % LONG_LAG;
    return random_words[(recent + SHORT_LAG) % LONG_LAG] += random_words[recent];
}

static void seed_random(unsigned seed)
{
    long long word = seed ? (int)seed : 1;
    for (int i = 0; i < LONG_LAG; i++) {
        random_words[i] = word;
        word = word * 16807 % 0x7fffffff;
        word += (word < 0) * 0x7fffffffL;
    }
    random_cursor = 0;
    random_is_seeded = 1;
    for (int i = 0; i < WARM_UP; i++)
        advance_random();
}

static int next_random(void)
{
    if (!random_is_seeded)
        seed_random(1);
    return advance_random() >> 1;
}

int rand(void) { return next_random(); }
long random(void) { return next_random(); }
void srand(unsigned seed) { seed_random(seed); }
void srandom(unsigned seed) { seed_random(seed); }

static unsigned draw_bits(unsigned *state, int count)
{
    *state = *state * 1103515245 + 12345;
    return *state >> 16 & ((1u << count) - 1);
}

int rand_r(unsigned *state)
{
    unsigned high = draw_bits(state, 11);
    unsigned middle = draw_bits(state, 10);
    return high << 20 | middle << 10 | draw_bits(state, 10);
}

/* The 48-bit generator that POSIX specifies. */
static unsigned long long state_48;

static unsigned long long advance_48(void)
{
    return state_48 = (state_48 * 0x5deece66d + 11) & 0xffffffffffff;
}

void srand48(long seed) { state_48 = (unsigned long long)(unsigned)seed << 16 | 0x330e; }
double drand48(void) { return advance_48() * 0x1p-48; }
long lrand48(void) { return advance_48() >> 17; }
long mrand48(void) { return (int)(advance_48() >> 16); }
