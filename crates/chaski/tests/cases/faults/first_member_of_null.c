// Naming the first member of a null pointer is undefined, so no test may pass null here.
// expect: all covered
struct cache { int size; };
struct device { struct cache cache; int id; };
struct request { struct device *device; int kind; };

static int weigh(const struct cache *cache, int kind) { return kind == 7 ? cache->size : 0; }

int cost(const struct request *request) { return weigh(&request->device->cache, request->kind); }
