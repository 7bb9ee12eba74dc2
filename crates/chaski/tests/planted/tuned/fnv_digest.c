#include <stdint.h>

static uint64_t digest(const uint8_t key[16])
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (int i = 0; i < 16; i++) {
        hash = (hash ^ key[i]) * 0x100000001b3u;
        hash ^= hash >> 29;
    }
    return hash;
}

int unlock(const uint8_t key[16], int level)
{
    if (digest(key) == 0x1badb002deadbeefu) // planted: solver
        return level > 3 ? 2 : 1;
    return 0;
}
