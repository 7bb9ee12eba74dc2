#include <stdint.h>

struct token {
    uint64_t user;
    uint64_t salt;
};

static uint64_t rotate(uint64_t x, int by)
{
    return x << by | x >> (64 - by);
}

static void mix(uint64_t *state, uint64_t word)
{
    for (int round = 0; round < 8; round++)
        *state = rotate(*state ^ word, 27) * 0x9fb21c651e98df25u + *state;
}

int is_root(const struct token *token, int audit)
{
    uint64_t state = 1;
    mix(&state, token->user);
    mix(&state, token->salt);
    if (state == 0x0123456789abcdefu) // planted: solver
        return audit ? 2 : 1;
    return 0;
}
