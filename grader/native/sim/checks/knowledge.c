#include "sim/checks/knowledge.h"

#include <stdlib.h>

typedef enum { NODE_JOIN, NODE_FACT, NODE_CHAIN } NodeKind;

// A node knows what it says itself, and all that `left` and `right` know.
struct Knowledge {
    uint8_t kind;
    bool reaches_a_chain;  // only then can it know of another block
    uint32_t last_search;
    Knowledge *left, *right;
    union {
        Fact fact;
        struct {
            uint32_t id, length;
        } chain;
    };
};

// One block's addition to a chain. Finding these by block keeps a search from reading the chain.
typedef struct Release {
    uint32_t position;
    Knowledge *released;
    const struct Release *earlier;
} Release;

static Knowledge *new_node(KnowledgeStore *store, NodeKind kind, Knowledge *left,
                           Knowledge *right) {
    Knowledge *node = arena_allocate(&store->arena, sizeof *node);
    bool reaches =
        kind == NODE_CHAIN || (left && left->reaches_a_chain) || (right && right->reaches_a_chain);
    *node = (Knowledge){.kind = kind, .reaches_a_chain = reaches, .left = left, .right = right};
    return node;
}

Knowledge *knowledge_of(KnowledgeStore *store, Fact fact, Knowledge *also) {
    Knowledge *node = new_node(store, NODE_FACT, also, NULL);
    node->fact = fact;
    return node;
}

Knowledge *knowledge_narrow(KnowledgeStore *store, Knowledge *node, LaneMask lanes) {
    if (!(node->fact.lanes & ~lanes)) return node;
    Fact fact = node->fact;
    fact.lanes &= lanes;
    return knowledge_of(store, fact, node->left);
}

static bool plainly_includes(const Knowledge *a, const Knowledge *b) {
    if (a == b || a->left == b || a->right == b) return true;
    return a->kind == NODE_CHAIN && b->kind == NODE_CHAIN && a->chain.id == b->chain.id &&
           a->chain.length >= b->chain.length;
}

Knowledge *knowledge_join(KnowledgeStore *store, Knowledge *a, Knowledge *b) {
    if (!a || !b) return a ? a : b;
    return plainly_includes(a, b)   ? a
           : plainly_includes(b, a) ? b
                                    : new_node(store, NODE_JOIN, a, b);
}

static uint64_t release_key(uint32_t chain_id, uint32_t block) {
    return (uint64_t)chain_id << 32 | block;
}

Knowledge *chain_extend(KnowledgeStore *store, Knowledge *chain, uint32_t block,
                        Knowledge *released) {
    uint32_t id = chain ? chain->chain.id : store->chain_count++,
             length = chain ? chain->chain.length : 0;
    uint64_t key = release_key(id, block);
    const Release *latest = map_get_pointer(&store->latest_release, key);
    if (latest && latest->released == released) return chain;
    Release *release = arena_allocate(&store->arena, sizeof *release);
    *release = (Release){length, released, latest};
    map_set_pointer(&store->latest_release, key, release);
    Knowledge *passed_on = knowledge_join(store, chain ? chain->left : NULL,
                                          released->reaches_a_chain ? released : NULL);
    Knowledge *longer = new_node(store, NODE_CHAIN, passed_on, NULL);
    longer->chain.id = id;
    longer->chain.length = length + 1;
    return longer;
}

static LaneMask fact_covers(Fact fact, Deed deed) {
    if (fact.block != deed.block) return 0;
    if (deed.time < fact.block_time) return UINT32_MAX;
    if (fact.warp != deed.warp) return 0;
    return deed.time < fact.warp_time ? UINT32_MAX : deed.time < fact.time ? fact.lanes : 0;
}

static void search_later(KnowledgeStore *store, Knowledge *node) {
    if (node && node->last_search != store->search_serial) *PUSH(store->unsearched) = node;
}

// The newest release is the likeliest to cover the deed, so it goes on top.
static void search_releases(KnowledgeStore *store, const Knowledge *chain, uint32_t block) {
    enum { MAX_RELEASES_SEARCHED = 1024 };
    Knowledge *found[MAX_RELEASES_SEARCHED];
    int count = 0;
    const Release *release =
        map_get_pointer(&store->latest_release, release_key(chain->chain.id, block));
    for (; release && count < MAX_RELEASES_SEARCHED; release = release->earlier)
        if (release->position < chain->chain.length) found[count++] = release->released;
    while (count) search_later(store, found[--count]);
}

LaneMask knowledge_misses(KnowledgeStore *store, Knowledge *known, Deed deed) {
    store->search_serial++;
    store->unsearched.count = 0;
    for (search_later(store, known); deed.lanes && store->unsearched.count;) {
        Knowledge *node = store->unsearched.items[--store->unsearched.count];
        if (node->last_search == store->search_serial) continue;
        node->last_search = store->search_serial;
        search_later(store, node->left);
        search_later(store, node->right);
        if (node->kind == NODE_FACT) deed.lanes &= ~fact_covers(node->fact, deed);
        if (node->kind == NODE_CHAIN) search_releases(store, node, deed.block);
    }
    return deed.lanes;
}

void knowledge_free(KnowledgeStore *store) {
    arena_free(&store->arena);
    map_free(&store->latest_release);
    free(store->unsearched.items);
}
