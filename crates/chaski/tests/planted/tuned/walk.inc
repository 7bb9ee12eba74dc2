struct walker { void (*on_item)(void *context, int size); void *context; };
void walk_items(const struct walker *w, int depth) { for (int i = 0; i < depth && i < 5; i++) w->on_item(w->context, 60); }
