// What a thread knows to have happened before it, beyond its own block's barriers.
//
// A vector clock for each thread would not scale, so knowledge is a graph of nodes that never
// change and are shared by all who hold them. Joining two costs one node.
#pragma once

#include "sim/machine/state.h"

// What some lanes of one warp did while their block's clock read `time`.
typedef struct {
    uint32_t block, warp, time;
    LaneMask lanes;
} Deed;

// Covers, in one block: every thread before `block_time`, one warp before `warp_time`, and some
// of that warp's lanes before `time`.
typedef struct {
    uint32_t block, block_time, warp, warp_time, time;
    LaneMask lanes;
} Fact;

typedef struct Knowledge Knowledge;  // NULL knows nothing

typedef struct {
    Arena arena;
    uint32_t chain_count, search_serial;
    Map latest_release;  // by chain and block
    VECTOR(Knowledge *) unsearched;
} KnowledgeStore;

Knowledge *knowledge_of(KnowledgeStore *store, Fact fact, Knowledge *also);
Knowledge *knowledge_join(KnowledgeStore *store, Knowledge *a, Knowledge *b);
// Takes a node made by knowledge_of, and keeps only these of its lanes.
Knowledge *knowledge_narrow(KnowledgeStore *store, Knowledge *node, LaneMask lanes);
// A chain is all that has been released at one address. This adds to one, or starts one at NULL.
Knowledge *chain_extend(KnowledgeStore *store, Knowledge *chain, uint32_t block,
                        Knowledge *released);
// The deed's lanes that `known` does not cover.
LaneMask knowledge_misses(KnowledgeStore *store, Knowledge *known, Deed deed);
void knowledge_free(KnowledgeStore *store);
