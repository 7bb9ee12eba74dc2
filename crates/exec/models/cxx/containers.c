/* The parts of the containers that libstdc++ does not define in its headers. */

enum { LEFT, RIGHT };
enum { RED, BLACK };

/* A tree's header is red. Its parent is the root, and its children are the first and last nodes. */
typedef struct Node {
    int colour;
    struct Node *parent, *child[2];
} Node;

static Node *outermost(Node *node, int side)
{
    while (node->child[side])
        node = node->child[side];
    return node;
}

static int is_header(const Node *node) { return node->colour == RED && node->parent->parent == node; }
static int is_red(const Node *node) { return node && node->colour == RED; }
static int side_of(const Node *node) { return node == node->parent->child[RIGHT]; }

static Node *neighbour(Node *node, int side)
{
    if (is_header(node))
        return node->child[!side];
    if (node->child[side])
        return outermost(node->child[side], !side);
    while (!is_header(node->parent) && side_of(node) == side)
        node = node->parent;
    return node->parent;
}

Node *_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base(Node *node) { return neighbour(node, RIGHT); }
Node *_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base(Node *node) { return neighbour(node, RIGHT); }
Node *_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base(Node *node) { return neighbour(node, LEFT); }
Node *_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base(Node *node) { return neighbour(node, LEFT); }

static void set_child(Node *parent, int side, Node *child)
{
    parent->child[side] = child;
    if (child)
        child->parent = parent;
}

static void replace(Node *old, Node *new, Node *header)
{
    if (old->parent != header) {
        set_child(old->parent, side_of(old), new);
        return;
    }
    header->parent = new;
    if (new)
        new->parent = header;
}

/* Moves a node down to this side. */
static void rotate(Node *node, int side, Node *header)
{
    Node *riser = node->child[!side];
    set_child(node, !side, riser->child[side]);
    replace(node, riser, header);
    set_child(riser, side, node);
}

void _ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_(_Bool is_left, Node *node,
                                                                       Node *parent, Node *header)
{
    int place = is_left ? LEFT : RIGHT;

    *node = (Node){RED, parent, {NULL, NULL}};
    if (parent == header)
        header->parent = header->child[RIGHT] = node;
    else if (parent == header->child[place])
        header->child[place] = node;
    parent->child[place] = node;

    while (node != header->parent && is_red(node->parent)) {
        Node *grandparent = node->parent->parent;
        int side = side_of(node->parent);
        if (is_red(grandparent->child[!side])) {
            grandparent->child[LEFT]->colour = grandparent->child[RIGHT]->colour = BLACK;
            (node = grandparent)->colour = RED;
            continue;
        }
        if (side_of(node) != side)
            rotate(node = node->parent, side, header);
        node->parent->colour = BLACK;
        grandparent->colour = RED;
        rotate(grandparent, !side, header);
    }
    header->parent->colour = BLACK;
}

/* The paths through `node`, which may be null, lack one black node. */
static void make_up_for_black(Node *node, Node *parent, Node *header)
{
    for (; node != header->parent && !is_red(node); node = parent, parent = parent->parent) {
        int side = node != parent->child[LEFT];
        if (is_red(parent->child[!side])) {
            parent->child[!side]->colour = BLACK;
            parent->colour = RED;
            rotate(parent, side, header);
        }
        Node *sibling = parent->child[!side];
        if (!is_red(sibling->child[LEFT]) && !is_red(sibling->child[RIGHT])) {
            sibling->colour = RED;
            continue;
        }
        if (!is_red(sibling->child[!side])) {
            rotate(sibling, !side, header);
            sibling = parent->child[!side];
        }
        sibling->colour = parent->colour;
        parent->colour = sibling->child[!side]->colour = BLACK;
        rotate(parent, side, header);
        return;
    }
    if (node)
        node->colour = BLACK;
}

Node *_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_(Node *node, Node *header)
{
    for (int side = LEFT; side <= RIGHT; side++)
        if (header->child[side] == node)
            header->child[side] = neighbour(node, !side);

    /* A node with two children gives its place to the next, which has at most one. */
    Node *gone = node->child[LEFT] && node->child[RIGHT] ? neighbour(node, RIGHT) : node;
    Node *heir = gone->child[!gone->child[LEFT]], *parent = gone->parent;
    int was_black = gone->colour == BLACK;
    replace(gone, heir, header);
    if (gone != node) {
        replace(node, gone, header);
        set_child(gone, LEFT, node->child[LEFT]);
        set_child(gone, RIGHT, node->child[RIGHT]);
        gone->colour = node->colour;
    }
    if (was_black)
        make_up_for_black(heir, parent == node ? gone : parent, header);
    return node;
}

typedef struct Link {
    struct Link *next, *previous;
} Link;

static void join(Link *first, Link *second)
{
    first->next = second;
    second->previous = first;
}

void _ZNSt8__detail15_List_node_base7_M_hookEPS0_(Link *link, Link *before)
{
    join(before->previous, link);
    join(link, before);
}

void _ZNSt8__detail15_List_node_base9_M_unhookEv(Link *link) { join(link->previous, link->next); }

void _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(Link *before, Link *first, Link *end)
{
    if (before == end || first == end)
        return;
    Link *last = end->previous;
    join(first->previous, end);
    join(before->previous, first);
    join(last, before);
}

void _ZNSt8__detail15_List_node_base4swapERS0_S1_(Link *one, Link *other)
{
    Link spare = {&spare, &spare};
    _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(&spare, one->next, one);
    _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(one, other->next, other);
    _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(other, spare.next, &spare);
}

void _ZNSt8__detail15_List_node_base10_M_reverseEv(Link *head)
{
    Link *link = head;
    do {
        *link = (Link){link->previous, link->next};
        link = link->previous;
    } while (link != head);
}

/* Hashes and numbers of buckets are the library's own affair, so they differ in a perturbed run. */
size_t _ZSt11_Hash_bytesPKvmm(const unsigned char *bytes, size_t count, size_t seed)
{
    size_t hash = seed + __chaski_is_perturbed();
    while (count--)
        hash = hash * 31 + *bytes++;
    return hash;
}

size_t _ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm(void *policy, size_t least)
{
    return (least | 1) + (__chaski_is_perturbed() ? 2 : 12);
}

typedef struct {
    _Bool is_needed;
    size_t buckets;
} Rehash;

Rehash _ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm(void *policy, size_t buckets,
                                                                 size_t elements, size_t more)
{
    if (buckets > 1 && elements + more <= buckets)
        return (Rehash){0, 0};
    return (Rehash){1, _ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm(policy, 2 * (elements + more))};
}
